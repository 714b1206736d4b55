"""Made-up logs for the tests of learning."""

import random

from support import dalvik, imei

MODELS = {"35123401": "QX-200", "01234501": "zeta z (5)", "86770012": "Slate Note 4+"}
BROWSER = "Mozilla/5.0 (Linux; Android 13; {}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/99.0.1.2 Mobile"


def small_rows():
    """(imei, agent) for four handsets of each of MODELS."""
    return [
        (imei(tac, 100 + serial), agent)
        for serial in range(4)
        for tac, model in MODELS.items()
        for agent in (dalvik(model), BROWSER.format(model), "okhttp/4.9.0")
    ]


def busy_rows(count, seed, tacs=40, start=1767225600):
    """(time, imei, agent) with skewed TACs, shared apps, guests and request ids."""
    chance = random.Random(seed)
    rows = []
    for number in range(count):
        device = min(chance.randrange(tacs), chance.randrange(tacs))
        model = f"QX-{100 + (device if chance.random() < 0.95 else chance.randrange(tacs)) // 2}"
        agent = chance.choice(
            [
                dalvik(model),
                BROWSER.format(model),
                f"App{chance.randrange(30)}/2.{chance.randrange(3)} [Qorex;{model};fw{device}x]",
                f"okhttp/4.{chance.randrange(9)}.0",
                f"Tracker/1.0 req/{chance.getrandbits(64):016x}",
            ]
        )
        rows.append((start + number, imei(f"35{device * 7919:06}", chance.randrange(60)), agent))
    return rows


TIMED_HEADER = ("time", "imei", "user_agent")
