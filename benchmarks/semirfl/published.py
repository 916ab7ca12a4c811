"""The figures in the paper's tables (Shi et al.), in thousandths."""

PROJECTS = {"eclipse-ui": "Eclipse UI", "aspectj": "AspectJ", "tomcat": "Tomcat", "swt": "SWT"}
COMPARED = "accuracy@1", "accuracy@5", "accuracy@10", "map", "mrr"
TABLES_2_AND_3 = {
    "eclipse-ui": {
        "BugLocator": (271, 538, 616, 310, 540),
        "Learning to Rank": (397, 654, 743, 444, 511),
        "NP-CNN": (370, 610, 692, 471, 547),
        "SemirFL": (442, 675, 820, 522, 623),
    },
    "aspectj": {
        "BugLocator": (216, 473, 571, 216, 369),
        "Learning to Rank": (374, 523, 637, 414, 440),
        "NP-CNN": (475, 547, 615, 475, 531),
        "SemirFL": (510, 624, 704, 572, 603),
    },
    "tomcat": {
        "BugLocator": (354, 515, 709, 354, 485),
        "Learning to Rank": (419, 597, 717, 425, 523),
        "NP-CNN": (455, 620, 792, 455, 597),
        "SemirFL": (572, 674, 852, 580, 622),
    },
    "swt": {
        "BugLocator": (246, 408, 533, 246, 325),
        "Learning to Rank": (313, 524, 629, 354, 460),
        "NP-CNN": (365, 612, 810, 365, 475),
        "SemirFL": (417, 675, 855, 461, 501),
    },
}
ABLATED = "accuracy@1", "map", "mrr"
_ABLATIONS = "SemirFL", "SemirFL-sem", "SemirFL-rVSM", "SemirFL-meta"
TABLE_4 = {
    project: dict(zip(_ABLATIONS, rows, strict=True))
    for project, rows in {
        "eclipse-ui": [(442, 522, 623), (327, 257, 347), (363, 460, 537), (407, 412, 470)],
        "aspectj": [(510, 572, 603), (475, 528, 530), (314, 377, 442), (470, 501, 511)],
        "tomcat": [(572, 580, 622), (337, 411, 497), (412, 493, 556), (499, 532, 563)],
        "swt": [(417, 461, 501), (258, 263, 370), (378, 346, 417), (341, 420, 474)],
    }.items()
}
