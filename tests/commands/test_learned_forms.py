"""The forms of agent that operators see, each in a log of its own and among other traffic."""

import pytest
from support import dalvik, imei, log_text, tacit

CHROME = "Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile Safari/537.36"
ANDROID = {"family": "Android", "type": "phone"}
APPLE = {"brand": "Apple", "type": "phone"}

FORMS = [
    (
        "Dalvik/2.1.0 (Linux; U; Android 11; Redmi Zeta 9 Pro MIUI/V12.5.3.0.RJZEUXM)",
        "Redmi Zeta 9 Pro",
        {"brand": "Xiaomi", "os": "Android 11", **ANDROID},
    ),
    (
        "Mozilla/5.0 (Linux; Android 13; K) Chrome/130.0.0.0 Mobile Telegram-Android/11.2.3 "
        "(Infinix mobility limited Infinix Q6710; Android 13; SDK 33; AVERAGE)",
        "Infinix Q6710",
        {"brand": "Infinix"},
    ),
    (dalvik("moto q power - 2023"), "moto q power - 2023", {"brand": "Motorola"}),
    (dalvik("moto q power - 2025"), "moto q power - 2025", {"brand": "Motorola"}),
    (
        "org.example.tv/9.1(Linux; U; Android 12; az_AZ_#Cyrl; SM-Q135F Build/SP1A) gzip",
        "SM-Q135F",
        {"brand": "Samsung"},
    ),
    ("Mozilla/5.0 (Linux; U; Android 4.3; fil-ph; QX-210 Build/JSS15J)", "QX-210", {}),
    (
        "Mozilla/5.0 Linux U Android 5.1.1 pt-br SM-T969 Build/LMY47V AppleWebKit/534.30",
        "SM-T969",
        {"type": "tablet"},
    ),
    ("Dalvik/1.6.0 (Linux, U, Android 4.4.2, QX-220 Build/KOT49H)", "QX-220", ANDROID),
    ("Mozilla/5.0 (Linux; U; en-gb; QX230 Build/JDQ39) Silk/3.19 Safari/535.19", "QX230", {}),
    ("Dalvik/2.1.0%20(Linux;%20U;%20Android%2013;%20Zeta%20Note%207%20Build/TKQ1)", "Zeta Note 7", ANDROID),
    (
        "Dalvik%2F2.1.0%20%28Linux%3B%20U%3B%20Android%2013%3B%20Zeta%20Note%208%20Build%2FTKQ1%29",
        "Zeta Note 8",
        {},
    ),
    (
        "Dalvik/2.1.0%2520(Linux;%2520U;%2520Android%252013;%2520Zeta%2520Note%25209%2520Build/T1)",
        "Zeta Note 9",
        {},
    ),
    (
        "Mozilla/5.0 (Phone; OpenHarmony 5.0; QRX-AL10) Chrome/114.0.0.0 ArkWeb/4.1.6.1 Mobile",
        "QRX-AL10",
        {"family": "HarmonyOS", "brand": "Huawei", "os": "HarmonyOS 5"},
    ),
    ("Dalvik/2.1.0 (Linux; U; Android 9; QRY-L21 Build/HONORQRY-L21)", "QRY-L21", {"brand": "Honor"}),
    (
        "UCWEB/2.0 (Linux; U; Opera Mini/7.1.32052/30.3697; id; GT-Q5300) U2/1.0.0 UCBrowser/10.1.0.5 Mobile",
        "GT-Q5300",
        {"brand": "Samsung"},
    ),
    ("ZTE_Q909T_TD/1.0 Android/4.2 Release/01.10.2014 Browser/AppleWebKit534.30", "Q909T", {"brand": "ZTE"}),
    ("Lenovo_Q808_CMCC/S100 Linux/3.4.5 Android/4.2 Release/01.10.2014", "Q808", {"brand": "Lenovo"}),
    ("Qorex Q25 Linux/3.0.13 Android/4.0.4 Release/06.09.2013 Browser/AppleWebKit534.30", "Qorex Q25", {}),
    (dalvik("QX-240-Orange"), "QX-240", {}),
    ("Xiaomi_Redmi Zeta 13_OS1.0.4.0.UMTEUXM", "Redmi Zeta 13", {"brand": "Xiaomi", "volte": "yes"}),
    ("Google_Pixel 19a_AP2A.240605.024", "Pixel 19a", {"brand": "Google", "volte": "yes"}),
    ("Qorex_QX 250_Android 14_AB1", "QX 250", {"brand": "Qorex", "volte": "yes", "os": "Android 14"}),
    ("IM-client/OMA1.0 Samsung/SM-Q546B-14 Samsung-RCS/6.0", "SM-Q546B", {"brand": "Samsung"}),
    ("SAMSUNG-ANDROID-MMS/SM-Q147F", "SM-Q147F", {"brand": "Samsung"}),
    (
        "Mozilla/5.0 (Linux; Android 14; SAMSUNG Pixel 16) SamsungBrowser/25.0 Chrome/121.0.0.0 Mobile",
        "Pixel 16",
        {"brand": "Google"},
    ),
    ("Mozilla/5.0 (Linux; Android 14; SAMSUNG QX-260) SamsungBrowser/25.0 Mobile", "QX-260", {"brand": ""}),
    ("Mozilla/5.0 (Linux; Android 13; QX-270) Chrome/99.0.1.2 Safari/537.36", "QX-270", {"type": "tablet"}),
    (dalvik("SM-R975F"), "SM-R975F", {"type": "watch"}),
    ("Tickets/7.0 (iPhone 13 mini; iOS 17.4)", "iPhone14,4", {"os": "iOS 17", **APPLE}),
    ("Tickets/7.0 (iPhone 14.4.1)", "", APPLE),
    ("CaptiveNetworkSupport-443.40.1 wispr", "", APPLE),
    ("com.apple.geod/1.0", "", APPLE),
    ("iPhoneOS/16.5 (20F66)", "", {"os": "iOS 16", **APPLE}),
    ("iOS/17.1 iPhone", "", {"volte": "yes", **APPLE}),
    (CHROME, "", {"os": "", **ANDROID}),
    ("QUECTEL_MODULE", "", {"brand": "Quectel", "type": "module"}),
    ("SIMCOM_MODULE", "", {"brand": "SIMCom", "type": "module"}),
    ("Mikrotik/7.x Fetch", "", {"brand": "MikroTik", "type": "router"}),
    ("okhttp/4.12.0", "", {"brand": "", "type": "", "volte": ""}),
    (
        "Mozilla/5.0 (Windows Phone 10.0; Android 6.0.1; Microsoft; Lumo 950) Chrome/52.0 Edge/15.15",
        "Lumo 950",
        {"family": "Windows Phone", "brand": "Microsoft"},
    ),
    ("DoCoMo/2.0 SH99Q(c500;TB;W24H16)", "SH99Q", {"brand": "Sharp"}),
    ("NokiaQ77/2.0 (04.56) Profile/MIDP-2.1", "NokiaQ77", {"type": "feature-phone"}),
]


def handsets(tac, *agents, count=6):
    return [(imei(tac, serial), agent) for serial in range(count) for agent in agents]


def learn(rows):
    return tacit("learn", "-", "--add", "all", stdin=log_text(rows)).by_tac


def check(row, model, values):
    assert {name: row[name] for name in ("model", *values)} == {"model": model, **values}


@pytest.fixture(scope="module")
def network():
    rows = [row for n, (agent, _, _) in enumerate(FORMS) for row in handsets(35100000 + n, agent)]
    return learn(rows + [row for n in range(60) for row in handsets(35200000 + n, dalvik(f"LM{n}A"), CHROME)])


@pytest.mark.parametrize("number", range(len(FORMS)))
def test_a_form_is_read_alone_and_among_others(number, network):
    agent, model, values = FORMS[number]
    check(learn(handsets("35123401", agent))["35123401"], model, values)
    check(network[str(35100000 + number)], model, values)


def test_one_stray_row_sets_no_brand():
    stray = "PicApp 3.0 Android (34/14; samsung; QX-200; otter; en_GB)"
    rows = handsets("35123401", dalvik("QX-200"), count=40) + handsets("35123402", stray, count=1)
    assert [(row["model"], row["brand"]) for row in learn(rows).values()] == [("QX-200", "")] * 2


@pytest.mark.parametrize(
    ("before", "brand"), [("Qorex Qorex-", "Qorex"), ("480X854 Qorex ", "Qorex"), ("q-", "")]
)
def test_a_brand_is_no_repetition_code_or_single_letter(before, brand):
    rows = [
        row
        for n in range(8)
        for row in handsets(35100000 + n, dalvik(f"QX{n}00"), f"PicApp/3 (Android 10; {before}QX{n}00)")
        + handsets(35100000 + n, dalvik(f"QX{n}00").replace("14", "13"))
    ]
    assert {row["brand"] for row in learn(rows).values()} == {brand}


def test_a_model_is_one_with_or_without_its_brand():
    found = learn(handsets("35123401", dalvik("Q7t"), count=9) + handsets("35123402", dalvik("OPPO Q7t")))
    assert [(row["model"], row["brand"]) for row in found.values()] == [("Q7t", "OPPO")] * 2


def test_a_name_that_many_makers_use_borrows_no_brand():
    found = learn(handsets("35123401", dalvik("A100")) + handsets("35123402", dalvik("HTC A100")))
    assert [(row["model"], row["brand"]) for row in found.values()] == [("A100", ""), ("HTC A100", "HTC")]


def test_the_system_is_the_version_of_most_handsets():
    rows = [(imei("35123401", n), dalvik("QX-200").replace("14", "13" if n < 7 else "14")) for n in range(10)]
    assert learn(rows + handsets("35123401", CHROME, count=20))["35123401"]["os"] == "Android 13"
