"""The figures that the TIP 2015 paper prints, as (OxBuild, GOLD). None of them is measured here."""

HEADINGS = "Published: OxBuild", "Published: GOLD"

# Figure 6: average recognition rate, %.
RATES = {
    "im2gps": ("52.15", "38.81"),
    "sc": ("70.39", "59.48"),
    "cs": ("89.27", "84.86"),
    "wsa": ("91.63", "85.01"),
    "mser": ("91.12", "85.47"),
    "tip2015": ("93.85", "88.16"),
    "icmr2015": ("93.85", "88.16"),  # The ICMR paper gives the same for its own ranking.
}
# Table I: milliseconds a query, in Matlab on a 2.26 GHz Core 2 Quad.
TIMES_MS = {
    "im2gps": ("33.74", "64,927"),
    "sc": ("5.42", "47.0"),
    "cs": ("0.47", "0.96"),
    "wsa": ("400", "640"),
    "mser": ("1,540", "2,010"),
    "tip2015": ("380", "620"),
}
# Table III: milliseconds a query, by which words are used and whether the index is.
INDEX_TIMES_MS = {
    ("all", "yes"): ("790", "1,020"),
    ("all", "no"): ("162,140", "236,040"),
    ("tfidf", "yes"): ("380", "620"),
    ("tfidf", "no"): ("107,720", "183,060"),
}
# Tables II, IV, V and VI: average recognition rate, %, by the setting that each varies.
ABLATIONS = {
    "useful": {"all": ("92.54", "86.97"), "tfidf": RATES["tip2015"]},
    "centre": {"centre": RATES["tip2015"], "mean": ("94.02", "87.57")},
    "position": {"ra": ("91.52", "84.70"), "rd": ("90.65", "85.17"), "pd": RATES["tip2015"]},
    "ranking": {"max": RATES["tip2015"], "average": ("92.93", "87.74")},
}
