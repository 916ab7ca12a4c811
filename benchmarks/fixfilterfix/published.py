"""The counts in the paper's tables (Hong et al., 2021)."""

SIZES = 5835, 6545, 1483, 1483
TABLE_2 = {
    "SR": (530, 209, 45, 105),
    "ST": (822, 252, 86, 145),
    "AT": (749, 383, 52, 152),
    "Parallel Random": (780, 315, 67, 146),
    "Parallel Prior": (809, 353, 76, 149),
    "Series Random": (786, 311, 69, 146),
    "Series Prior": (800, 359, 79, 151),
    "Parallel Unchanged Random": (879, 401, 75, 179),
    "Parallel Unchanged Prior": (901, 413, 85, 180),
    "Parallel Unchanged Order": (947, 438, 90, 184),
    "Series Unchanged Random": (869, 395, 72, 177),
    "Series Unchanged Prior": (905, 414, 83, 179),
    "F³ ST+AT": (947, 424, 90, 201),
    "F³ AT+ST": (854, 438, 59, 184),
}
"""The correct fixes on each data set, in the order of `datasets.DATASETS`."""
TABLE_3 = {
    "SR": (530, 530),
    "ST": (822, 822),
    "AT": (749, 749),
    "ST+AT": (947, 1090),
    "AT+ST": (854, 1090),
    "ST+AT+SR": (949, 1097),
    "AT+ST+SR": (856, 1097),
    "ST+ST": (822, 822),
}
"""The correct fixes under the paper's filter, and under the optimal one."""
TABLE_4 = {
    "all": (5835, 749, 5086, 3309, 1777),
    "correct": (822, 481, 341, 236, 105),
    "wrong": (5013, 268, 4745, 3073, 1672),
    "changed but wrong": (2510, 143, 2367, 1894, 473),
    "unchanged": (2503, 125, 2378, 1179, 1199),
}
"""The number of bugs for each outcome of ST (rows) and of AT (columns, in the same order)."""
TABLE_5 = {name: 11670 for name in TABLE_2 if name.startswith("Parallel")} | {
    "Series Random": 8750,
    "Series Prior": 7293,
    "Series Unchanged Random": 10004,
    "Series Unchanged Prior": 9171,
    "F³ ST+AT": 8338,
    "F³ AT+ST": 7612,
}
