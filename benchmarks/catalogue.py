"""The catalogue of public studies. One entry adds a study to a model, its card and the tables."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Study:
    """All that is held out together.

    Attributes
    ----------
    folders
        Each folder's tissue; None where the sheet's ``subject`` is the tissue.
    role
        ``design`` if its errors helped to choose the atlas's design and constants; ``report`` if
        they did not; ``prior`` if it has no time of day of a model's species to be tested against.
    later
        Hours to add to the sheet's times.
    levels
        Whether its genes' levels are those of living tissue.
    probes
        The genes of its probes, where only some are known.
    left_out
        Subjects and samples that are not what their labels say.
    """

    name: str
    species: str
    folders: dict[str, str | None]
    credit: str
    role: str = "design"
    later: float = 0.0
    levels: bool = True
    scale: str | None = None
    probes: dict[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()


# Model-labelled; the genes agree with the probes' phases.
MUCOSA_PROBES = {
    "202861_at": "PER1",
    "205251_at": "PER2",
    "209750_at": "NR1D2",
    "209782_s_at": "DBP",
    "209824_s_at": "BMAL1",
    "210971_s_at": "BMAL1",
    "213462_at": "NPAS2",
    "39549_at": "NPAS2",
    "221045_s_at": "PER3",
}

# fmt: off
STUDIES = (
    # Its brown fat peaks half a day from all else, and looks mislabelled.
    Study("Deota", "mouse", {"mouse-atlas-deota": None},
          "Deota 2023 (15 tissues; brown fat left out)", left_out=("BAT",)),
    Study("Wang", "mouse", {"mouse-atlas-wang": None}, "Wang 2026 (12 tissues, young and aged)"),
    Study("Zhang", "mouse", {"mouse-atlas-zhang": None, "mouse-muscle-zhang": "muscle"},
          "Zhang 2014, GSE54650 (12 tissues, and an SCN series of the same lab)"),
    Study("Quagliarini", "mouse", {"mouse-liver-hfd": "liver"},
          "Quagliarini 2019, GSE108688 (liver, chow and high-fat diet)"),
    Study("Weger", "mouse", {"mouse-liver-cry-ko": "liver"},
          "Weger 2021, GSE135898 (liver, wild type)"),
    Study("Wen", "mouse", {"mouse-scn-wen": "SCN"}, "Wen 2020, GSE132608 (SCN)"),
    Study("GSE38625", "mouse", {"mouse-skin-geyfman": "skin"}, "GSE38625 (skin)"),
    Study("Bignon", "mouse", {"mouse-kidney-bmal1-ko": "kidney"},
          "Bignon 2023, GSE216252 (kidney, wild type)"),
    Study("Cho", "mouse", {"mouse-liver-reverb-ko": "liver"},
          "Cho 2012, GSE34018 (liver, wild type)"),
    Study("Hughes", "mouse", {"mouse-liver-hughes": "liver"},
          "Hughes 2009, GSE11923 (liver)"),

    Study("Lundell", "human", {"human-muscle-lundell": "muscle"},
          "Lundell 2020, GSE129843 (muscle, 11 people; the clock times are model-labelled)"),
    Study("Wu", "human", {"human-epidermis-wu": "epidermis"},
          "Wu 2018, GSE112660 (epidermis, 19 people; people and hours are model-labelled)"),
    Study("Chen", "human", {"human-cortex-chen": "cortex"},
          "Chen 2016, GSE71620 (cortex, 146 donors; sunrise taken as 06:00)", later=6),
    Study("Bjarnason", "human", {"human-mucosa-bjarnason": "oral mucosa"},
          "Bjarnason, TimeTeller's training set (oral mucosa, 10 people; the probes' genes are "
          "model-labelled)", "report", probes=MUCOSA_PROBES),
    Study("Arnardottir", "human", {"human-blood-arnardottir": "blood"},
          "Arnardottir 2014, GSE56931 (blood, 4 people; the study is model-labelled)", "report"),
    Study("GSE161566", "human", {"human-enteroid-rosselot": "enteroid"},
          "GSE161566 (enteroids; rhythms only)", "prior", levels=False),
    Study("GSE57891", "human", {"human-u2os-hoffmann": "U2OS"},
          "GSE57891 (U2OS cells; rhythms only)", "prior", levels=False),
    # Two of its livers hold brain RNA.
    Study("Mure", "baboon", {"baboon-atlas-mure": None},
          "Mure 2018, GSE98965 (15 tissues of baboon)", "prior",
          left_out=("liver_ZT00", "liver_ZT06")),

    Study("Ezer", "arabidopsis", {"arabidopsis-leaf-ezer": "leaf"},
          "The Ezer lab's ageing series (leaf, three ages)"),
    Study("Michael", "arabidopsis", {"arabidopsis-seedling-michael": "seedling"},
          "Michael 2008 (seedling, light–dark and constant light)"),
    Study("Smith", "arabidopsis", {"arabidopsis-leaf-smith": "leaf"},
          "Smith 2004 (leaf)"),
    Study("Graf", "arabidopsis", {"arabidopsis-leaf-graf": "leaf"},
          "Graf 2017 (leaf, two ecotypes)"),
    Study("GSE37278", "arabidopsis", {"arabidopsis-seedling-hsu": "seedling"},
          "GSE37278 (seedling, constant light)"),
    Study("Edwards", "arabidopsis", {"arabidopsis-seedling-edwards": "seedling"},
          "Edwards 2006 (seedling, constant light; rhythms only)", "prior", levels=False,
          scale="linear"),
)

# Parts of one tissue, and other studies' names for it.
TISSUES = {
    "kidney": ("kidney_cortex", "kidney_medulla"),
    "white fat": ("ewat", "iwat", "white_adipose"),
    "aorta": ("abdominal_aorta", "aortic_arch", "thoracic_aorta"),
    "heart": ("left_heart", "right_heart", "heart_tip"),
    "small intestine": ("duodenum", "jejunum", "ileum"),
    "brainstem": ("brain_stem",),
    "hypothalamus": ("hypothalamus_dm", "hypothalamus_lateral", "hypothalamus_vm"),
    "SCN": ("scn",),
}
# fmt: on

# Their clock genes swing a third as far, and would blur the cycle that a panel is read against.
WEAK_CLOCKS = ("SCN", "hypothalamus", "brainstem", "cerebellum", "cortex", "blood")

# A mammal's clock genes by what drives them, and where each block settles when an arm is lost: 1 is
# a gene's daily peak, and −1 its trough. Model-labelled, from the loops' wiring and after a look at
# the knock-outs here. Last come the deleted genes.
BLOCKS = (
    ("Dbp", "Nr1d1", "Nr1d2", "Per3", "Ciart", "Tef", "Hlf", "Wee1", "Bhlhe41"),  # E-boxes
    ("Per1", "Per2", "Cry2", "Bhlhe40"),  # E-boxes, and signals from the body
    ("Arntl", "Npas2", "Clock", "Nfil3"),  # ROREs
    ("Cry1", "Rorc"),  # both
)
KNOCK_OUTS = {
    "Bmal1": ((-1, 0, 1, 1), ("Arntl",)),
    "Cry1/2": ((1, 1, -1, 1), ("Cry1", "Cry2")),
    "Rev-erb": ((0.3, 0, 1, 0.3), ("Nr1d1", "Nr1d2")),
}

BY_NAME = {study.name: study for study in STUDIES}
