"""What a column's name says about it."""

import re
from collections.abc import Iterable

_ID = "(ids?|names?)?"
SAMPLE = f"(sample|specimen|array|library|run){_ID}|barcode|geoaccession"
SYMBOL = "(pr|hgnc|mgi|official|hugo)?(gene)?symbols?|(external|associated)?genenames?|ilmngene"
ENTREZ = "(entrez(gene)?|ncbigene)(id)?"
GENE = (
    f"(gene|probe|probeset|feature|transcript|target|detector|assay|protein|metabolite){_ID}"
    f"|ensembl.*|ensg(ene)?|idref|trackingid|{SYMBOL}|{ENTREZ}"
)
LABEL = f"{GENE}|{SAMPLE}|ids?|names?|rownames?|index|x|unnamed0|cycid|"
TIME = "time(point|ofday)?(h|hr|hours)?|hours?|zt|ct|zeitgebertime|clocktime"
SUBJECT = f"(subject|patient|participant|donor|individual|animal|mouse){_ID}"
DESIGN = (
    f"{TIME}|{SUBJECT}|series|study"
    "|condition|group|treatment|genotype|tissue|batch|rep(licate)?|day|date|visit|age|sex|bmi"
    "|dlmo.*|.*phase"
)
ANNOTATION = (
    f"{GENE}|chr(om(osome)?)?|start|end|stop|strand|(gene|eff|effective)?(length|width)(bp)?|locus|gc(content)?"
    "|(gene)?(description|title|type|biotype)|notes?|comments?|(row)?(total|sum|mean|average)"
    "|basemean|log2?(fc|foldchange)|(adj)?[pq]val(ue)?|padj|fdr|.*detectionpval(ue)?"
)
VALUE = (
    "(expr(ession)?|signal|norm(ali[sz]ed)?)?(values?|level|counts?)|expr(ession)?|abundance"
    "|intensity|signal|(log2?)?(tpm|cpm|[fr]pkm|expr(ession)?)"
)
WELL = "well(position)?|pos(ition)?"


def named(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern, whatever its letter case, spaces and punctuation."""
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower())) is not None


def find(names: Iterable[str], *patterns: str) -> str | None:
    """The first name that fits the first pattern that any name fits."""
    names = list(names)
    return next((name for pattern in patterns for name in names if named(name, pattern)), None)
