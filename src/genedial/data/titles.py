"""What a column's name says about it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

_ID = "(ids?|names?)?"
SAMPLE = f"(sample|specimen|array|library|run){_ID}|barcode|geoaccession"
SYMBOL = (
    "(pr|hgnc|mgi|official|hugo)?(gene)?symbols?|(external|associated)?gene(short)?names?|ilmngene"
)
ENTREZ = "(entrez(gene)?|ncbigene)(id)?"
GENE = (
    f"(gene|probe|probeset|feature|transcript|target|detector|assay|protein|metabolite){_ID}"
    f"|ensembl.*|ensg(ene)?|idref|trackingid|{SYMBOL}|{ENTREZ}"
)
LABEL = f"{GENE}|{SAMPLE}|ids?|names?|rownames?|index|x|unnamed0|cycid|"
TIME = "time(point|ofday)?(h|hr|hours)?|hours?|zt|ct|zeitgebertime|clocktime"
PERSON = f"(subj(ect)?|patient|participant|donor|individual|volunteer|person)({_ID}|no|number|code)"
TISSUE = "(tissue|organ|(brain)?region|(body|anatomic(al)?|biopsy|tissue)site)(type|name)?(ch1)?"
SUBJECT = f"{PERSON}|(animal|mouse){_ID}"
DESIGN = (
    f"{TIME}|{SUBJECT}|series|study"
    "|condition|group|treatment|genotype|tissue|batch|rep(licate)?|day|date|visit|age|sex|bmi"
    "|dlmo.*|.*phase"
)
_PLACE = "chr(om(osome)?)?(name)?|seqnames?|start|end|stop|strand|tss|len(gth)?|width|size|locus"
ANNOTATION = (
    f"{GENE}|(gene|tx|cds|transcript|exon(ic)?|chr(om)?|feature|eff(ective)?|sequence|genomic)?"
    f"({_PLACE})(pos(ition)?)?(bp|kb)?|(percentage)?(gene)?gc(content|percent)?|tax(on(omy)?)?id"
    "|(gene)?(description|title|type|biotype|version)|notes?|comments?|exons|(num|n)(exons|tx)"
    "|(row)?(total|sum|mean|average|median|variance|stdev)|basemean.?|aveexpr|logcpm|lfcse|stat"
    "|(log2?)?foldchange|log2?fc|(adj)?[pq]val(ue)?|padj(ust)?|adjp|bhq|fdr|.*detectionpval(ue)?"
    "|(meta2d|jtk)[a-z]+|period|amplitude|acrophase|molweight.*|(razor)?(unique)?peptides"
    "|(exon|transcript|isoform)count|rank|score|cluster|module|min|max"
    "|sequencecoverage|msmscount|retentiontime.*"
)
# The measures that a file may give of one sample, the most useful first.
MEASURES = {
    "counts": "numreads|(est|expected|raw|read)?counts?|unstranded",
    "tpm": "tpm(unstranded)?",
    "fpkm": "[fr]pkm(unstranded)?",
    "lfq": "lfqintensity",
    "ibaq": "ibaq",
}
VALUE = (
    "(expr(ession)?|signal|norm(ali[sz]ed)?)?(values?|level|counts?)|expr(ession)?|abundance"
    "|intensity|signal|(log2?)?(tpm|cpm|[fr]pkm|expr(ession)?)|(δ|d|delta){1,2}c[tтqp]"
)
WELL = "well(position)?|pos(ition)?"


def named(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern, whatever its letter case, spaces and punctuation."""
    return _compiled(pattern).fullmatch(_letters(name)) is not None


def find(names: Iterable[str], *patterns: str) -> str | None:
    """The first name that fits the first pattern that any name fits."""
    names = list(names)
    return next((name for pattern in patterns for name in names if named(name, pattern)), None)


_compiled = cache(re.compile)


@lru_cache(4096)
def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().replace("∆", "δ").replace("△", "δ"))
