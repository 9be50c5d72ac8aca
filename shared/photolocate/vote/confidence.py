def estimate_confidence(b, turned):
    return float(1 / (1 + (0.5 * (4 if turned else 1) / (b.exclusive + 1e-9)) ** 2))


def estimate_radius_m(b):
    return 25
