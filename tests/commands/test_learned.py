"""The default method on single agents and small networks."""

import pytest
from support import dalvik, imei, log_text, tacit

TAC = "35123401"
CHROME = "Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile"
SAFARI = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_7 like Mac OS X) Version/26.1 Mobile/15E148 Safari/604.1"
DESKTOP = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/141.0.0.0 Safari/537.36"
CONNECTIVITY = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/60.0.3112.32 Safari/537.36"
PICAPP = (
    "Mozilla/5.0 (Linux; Android 14; QX-200 Build/AB1; wv) "
    "PicApp 3.0 Android (34/14; Qorex; QX-200; otter; otter; en_GB)"
)


def learn(rows, *options, header=("imei", "user_agent")):
    return tacit("learn", "-", *options, stdin=log_text(rows, header)).by_tac


def phones(tac, agents, handsets=4, first=1):
    return [(imei(tac, serial), agent) for serial in range(first, first + handsets) for agent in agents]


def network(count, agents_of, handsets=4):
    """TACs from 35200000 up, each with the agents that its number gives."""
    return [row for number in range(count) for row in phones(35200000 + number, agents_of(number), handsets)]


@pytest.mark.parametrize("handsets", [1, 3])
@pytest.mark.parametrize(
    ("agent", "model", "brand", "family"),
    [
        ("Mozilla/5.0 (Linux; Android 12; QX-200) Chrome/99.0.1.2 Mobile", "QX-200", "", "Android"),
        (dalvik("zeta z (5)"), "zeta z (5)", "", "Android"),
        (dalvik("zeta g(7) power"), "zeta g(7) power", "", "Android"),
        (dalvik("ROCKET III"), "ROCKET III", "", "Android"),
        (dalvik("Zeta 4+"), "Zeta 4+", "", "Android"),
        (dalvik('Slate 8"'), 'Slate 8"', "", "Android"),
        (dalvik("Slate 7.85 3G"), "Slate 7.85 3G", "", "Android"),
        (dalvik("2014811"), "2014811", "", "Android"),
        (dalvik("100003561"), "100003561", "", "Android"),
        ("Mozilla/5.0 (Linux; Android 10; 100015685-A) Chrome/99.0.1.2", "100015685-A", "", "Android"),
        (dalvik("Zeta #23"), "Zeta #23", "", "Android"),
        (dalvik("Slate 5,3 Q"), "Slate 5,3 Q", "", "Android"),
        (dalvik("AT&T Kid's 2"), "AT&T Kid's 2", "", "Android"),
        ("Trams/11.1 os=android&device=QX-200&lang=en", "QX-200", "", "Android"),
        ('{"os":"android","brand":"Qorex","model":"QX-200","v":"3"}', "QX-200", "Qorex", "Android"),
        ("Trams/11.1 os='android'; model='QX-200'; lang='en'", "QX-200", "", "Android"),
        (dalvik("BRIVO__4G550"), "BRIVO__4G550", "", "Android"),
        (dalvik("WP7"), "WP7", "", "Android"),
        (dalvik("UP_XL"), "UP_XL", "", "Android"),
        (dalvik("Cloud X11"), "Cloud X11", "", "Android"),
        (dalvik("Зета Про 5"), "Зета Про 5", "", "Android"),
        (dalvik("星辰手机"), "星辰手机", "", "Android"),
        (dalvik("هاتف ٣"), "هاتف ٣", "", "Android"),
        (dalvik("SAMSUNG SM-Q332"), "SM-Q332", "Samsung", "Android"),
        ("Mozilla/5.0 (Linux; U; Android 4.4.2; en-us; QX-200 Build/AB1)", "QX-200", "", "Android"),
        ("Mozilla/5.0 (Linux; U; Android 4.4.2; EN-US; QX-200 Build/AB1)", "QX-200", "", "Android"),
        (PICAPP, "QX-200", "Qorex", "Android"),
        ("PicApp 3.0 Android (34/14; samsung; SM-Q332; otter; en_GB)", "SM-Q332", "Samsung", "Android"),
        ("Bank/2.1 (Android 14; Manufacturer: Qorex; Model: Zeta Note 4)", "Zeta Note 4", "Qorex", "Android"),
        ("PicApp 3.0 (iPhone14,2; iOS 18_7; en_GB)", "iPhone14,2", "Apple", "iPhone"),
        (
            "NokiaQ66/2.0 (04.56) Profile/MIDP-2.1 Configuration/CLDC-1.1",
            "NokiaQ66",
            "Nokia",
            "Feature phone",
        ),
        ("MOT-Q3xM/85.97.43P MIB/2.2 Profile/MIDP-2.0", "Q3xM", "Motorola", "Feature phone"),
        ("LG-QE970 MIC/1.1.14 MIDP-2.0/CLDC-1.1", "LG-QE970", "LG", "Feature phone"),
        ("LG-Q565 MMS/LG-MMS-V1.0/1.2 Profile/MIDP-2.1", "LG-Q565", "LG", "Feature phone"),
        (dalvik("MOT-QT305"), "MOT-QT305", "Motorola", "Android"),
        ("Brivo-B585/1.0 Profile/MIDP-2.0", "Brivo-B585", "", "Feature phone"),
        ("DoCoMo/1.0/Q501i", "Q501i", "DoCoMo", ""),
        (
            "Mozilla/5.0 (Mobile; Brivo_B2; rv:48.0) Gecko/48.0 Firefox/48.0 KAIOS/2.5",
            "Brivo_B2",
            "",
            "KaiOS",
        ),
        (
            "Mozilla/5.0 (Windows Phone 8.0; ARM; Touch; NOKIA; Lumo 625)",
            "Lumo 625",
            "Nokia",
            "Windows Phone",
        ),
        ("QX-200-TB4 Qorex IMS 6.0", "QX-200", "Qorex", ""),
        ("QX-200 Qorex IMS 6.0", "QX-200", "Qorex", ""),
        ("PRD-IR92/12 term-Qorex/QX-200-AB1.240105 device-type/smart-phone", "QX-200", "Qorex", ""),
        ("PRD-IR92/12 term-Qorex/QX-200-1.0.3 device-type/smart-phone", "QX-200", "Qorex", ""),
        ("PRD-IR92/12 term-Qorex/QX2417-1-V1UF35H.193-20 device-type/smart-phone", "QX2417-1", "Qorex", ""),
        ("PRD-IR92/15 Qorex/Zeta Note 4-AB1 device-type/smart-phone", "Zeta Note 4", "Qorex", ""),
    ],
)
def test_one_agent_names_its_model(agent, model, brand, family, handsets):
    row = learn(phones(TAC, [agent], handsets))[TAC]
    assert (row["model"], row["brand"], row["family"], row["status"]) == (model, brand, family, "model")
    assert 0.5 <= float(row["confidence"]) < 1


@pytest.mark.parametrize(
    ("agent", "status", "family"),
    [
        (CHROME, "family", "Android"),
        ("Mozilla/5.0 (Android 14; Mobile; rv:141.0) Gecko/141.0 Firefox/141.0", "family", "Android"),
        ("Dalvik/2.1.0 (Linux; U; Android 14; Build/AB1.240105)", "family", "Android"),
        (SAFARI, "family", "iPhone"),
        ("Player4/12 CFNetwork/1490.0.4 Darwin/23.2.0", "family", "iOS"),
        ("okhttp/4.12.0", "unknown", ""),
        ("libfetch2/1.4", "unknown", ""),
        ("Microsoft-CryptoAPI/10.0", "unknown", ""),
        (CONNECTIVITY, "unknown", ""),
        (DESKTOP, "mixed", ""),
    ],
)
def test_one_agent_names_no_model(agent, status, family):
    row = learn(phones(TAC, [agent]))[TAC]
    assert (row["model"], row["status"], row["family"], row["confidence"]) == ("", status, family, "")


def test_only_a_model_of_nine_digits_escapes_the_mask():
    agents = [dalvik("100003561"), dalvik("1000035612"), "App/1 (Android 14; QX-200; 612345678)"]
    scrubbed = tacit("scrub", "-", stdin=log_text(phones(TAC, agents, 1))).out
    assert ["100003561 " in scrubbed, "1000035612" in scrubbed, "612345678" in scrubbed] == [
        True,
        False,
        False,
    ]


def test_close_names_stay_apart():
    names = ["zeta z (5)", "zeta z (6)", "Zeta 4", "Zeta 4+", "Zeta 4 Pro"]
    found = learn(network(len(names), lambda number: [dalvik(names[number]), CHROME]))
    assert [row["model"] for row in found.values()] == names


def test_a_model_has_one_spelling_and_brand_on_all_its_tacs():
    rows = phones("35200000", [dalvik("Zeta Note 4"), "Pic 3.0 Android (14; Qorex; Zeta Note 4; en_GB)"], 9)
    for number, spelling in enumerate(["ZETA_NOTE_4", "Zeta%20Note%204", "zeta-note4"], 1):
        rows += phones(35200000 + number, [dalvik(spelling)], 2)
    assert {(row["model"], row["brand"]) for row in learn(rows).values()} == {("Zeta Note 4", "Qorex")}


@pytest.mark.parametrize(("stated", "inferred"), [("OnePlus", "OnePlus"), ("Nokia", "OPPO")])
def test_a_code_prefix_gives_way_only_to_a_sister_brand(stated, inferred):
    branded = f"Bank/2.1 (Android 14; Manufacturer: {stated}; Model: CPH9901)"
    answers = learn(phones(TAC, [dalvik("CPH9901")]) + phones("35123402", [branded]))
    assert answers[TAC]["brand"] == inferred


def test_a_brand_or_lower_case_that_apps_add_is_not_the_spelling():
    rows = phones(TAC, [dalvik("OnePlus QPH2655"), "Pic (Android 14; model=qph2655)"], 6)
    assert learn(rows + phones(TAC, [dalvik("QPH2655")], 2))[TAC]["model"] == "QPH2655"


def test_a_chatty_handset_has_one_vote():
    chatter = [f"App{number}/1.0 " + dalvik("ZZ-9") for number in range(3000)] + [dalvik("ZZ-9")] * 5000
    rows = phones(TAC, [dalvik("QX-200")], 3) + phones(TAC, chatter, 1, first=9)
    assert learn(rows)[TAC]["model"] == "QX-200"


def test_the_few_handsets_that_name_a_model_are_found_among_many():
    rows = phones(TAC, [CHROME, "okhttp/4.12.0"], 3000) + phones(TAC, [dalvik("QX-200")], 5)
    assert learn(rows)[TAC]["model"] == "QX-200"


def test_the_connectivity_check_is_not_tethering():
    assert float(learn(phones(TAC, [dalvik("QX-200"), CONNECTIVITY], 1))[TAC]["confidence"]) > 0.9


def test_a_router_is_not_named_after_its_guests():
    rows = [
        row
        for serial in range(12)
        for row in phones(TAC, [DESKTOP, dalvik(f"QX-{serial % 5}00"), dalvik(f"LM{serial}0")], 1, serial)
    ]
    row = learn(rows)[TAC]
    assert (row["model"], row["status"]) == ("", "mixed")


def test_a_phone_that_never_names_itself_is_not_named_after_a_guest():
    rows = network(20, lambda number: [dalvik(f"QX-{number}00")], 20)
    row = learn(rows + phones(TAC, [CHROME], 17) + phones(TAC, [dalvik("QX-100"), DESKTOP], 1))[TAC]
    assert (row["model"], row["status"], row["family"]) == ("", "family", "Android")


def test_nor_is_one_that_shows_no_system():
    rows = network(20, lambda number: [dalvik(f"QX-{number}00")], 20)
    assert (
        learn(rows + phones(TAC, ["MmsClient/1.0"], 8) + phones(TAC, [dalvik("QX-100")], 1))[TAC]["model"]
        == ""
    )


def test_a_name_is_doubted_on_a_tac_as_busy_as_the_networks_routers():
    rows = network(60, lambda number: [dalvik(f"QX-{100 + number}"), CHROME, *[""] * 4], 1)
    for number in range(40):
        guests = [DESKTOP, SAFARI, dalvik(f"QX-{100 + number}"), dalvik(f"QX-{101 + number}")]
        rows += phones(35300000 + number, [*guests, *[""] * 11], 1)
    rows += phones(TAC, [dalvik("ZR-200"), DESKTOP, *[""] * 4], 1)
    rows += phones("35123402", [dalvik("ZR-300"), DESKTOP, *[""] * 13], 1)
    answers = learn(rows)
    assert answers[TAC]["model"] == "ZR-200"
    assert float(answers["35123402"]["confidence"] or 0) < float(answers[TAC]["confidence"])


def test_a_cloned_tac_is_mixed():
    rows = [row for number in range(3) for row in phones(TAC, [dalvik(f"QX-{number}00")], 5, 10 * number)]
    assert learn(rows)[TAC]["status"] == "mixed"


def test_one_family_may_own_a_third_of_all_tacs():
    def agents(number):
        return [dalvik(f"QX-{number}")] if number % 3 else [SAFARI, "PicApp 3.0 (iPhone14,2; iOS 18_7)"]

    found = learn(network(90, agents))
    assert [row["model"] for row in found.values()] == [
        f"QX-{n}" if n % 3 else "iPhone14,2" for n in range(90)
    ]


def test_a_model_with_many_tacs_beats_firmware_with_one():
    found = learn(
        network(60, lambda number: [f"Mozilla/5.0 (Linux; Android 9; QX-200/QX{number}U1 Build/B{number})"])
    )
    assert {row["model"] for row in found.values()} == {"QX-200"}


@pytest.mark.parametrize(
    "form",
    [
        "Reader|3.2|android|14|otter{number}|{model}|en",
        "Radio 4.4 on {model} running Android 14",
        "{model}(Android/14) (com.example.news/7.1) Kit/0.28",
        "Mozilla/5.0 (Linux; Android 14; ZZ-{model} Build/AB1)",
        "Mozilla/5.0 (Linux; Android 14; {model}-carrier Build/AB1)",
    ],
)
def test_an_apps_format_is_learned_from_other_tacs(form):
    models = [f"{first}{second} Pro" for first in ("Ala", "Bre", "Cor", "Dun") for second in "abcdefgh"]

    def agents(number):
        app = form.format(model=models[number], number=number)
        return [app, dalvik(models[number]), dalvik(models[number]).replace("U;", "")] if number else [app]

    assert learn(network(len(models), agents))["35200000"]["model"] == models[0]


def test_a_format_is_found_with_no_usual_slot_anywhere():
    found = learn(
        network(12, lambda number: [f"Shop/3.{number % 2} (prod; QX-{number}0; b77x)", "okhttp/4.1.0"])
    )
    assert [row["model"] for row in found.values()] == [f"QX-{number}0" for number in range(12)]


def test_masked_serials_still_give_a_model_but_not_to_a_router():
    rows = [(TAC + "xxxxxx", agent) for agent in [dalvik("QX-200")] * 40 + [dalvik("ZZ-9"), DESKTOP, CHROME]]
    rows += [("35123402xxxxxx", agent) for number in range(9) for agent in [dalvik(f"LM{number}0"), DESKTOP]]
    assert [(row["model"], row["status"]) for row in learn(rows).values()] == [
        ("QX-200", "model"),
        ("", "mixed"),
    ]


def test_the_model_hint_names_a_reduced_agent():
    rows = [(imei(TAC, serial), CHROME, '"Zeta Note 4"' if serial % 2 else '""') for serial in range(6)]
    rows += [(imei("35123402", 1), CHROME, '""'), (imei("35123403", 1), CHROME, '"SAMSUNG SM-Q332"')]
    found = learn(rows, header=("imei", "user_agent", "Sec-CH-UA-Model"))
    assert [(row["model"], row["brand"], row["family"]) for row in found.values()] == [
        ("Zeta Note 4", "", "Android"),
        ("", "", "Android"),
        ("SM-Q332", "Samsung", "Android"),
    ]


def test_firmware_does_not_divide_an_ims_model():
    rows = [row for n in range(6) for row in phones(TAC, [f"QX-300-TB{n % 3} Qorex IMS 6.0"], 1, n)]
    assert learn(rows)[TAC]["model"] == "QX-300"


def test_a_stop_word_is_never_the_model(tmp_path):
    (tmp_path / "stop").write_text("qx-200\nrocket\n")
    rows = network(3, lambda number: [dalvik(["QX-200", "Rocket", "Zeta 4"][number]), CHROME])
    assert [row["model"] for row in learn(rows, "--stop-words", tmp_path / "stop").values()] == [
        "",
        "",
        "Zeta 4",
    ]


def test_any_column_can_be_the_key():
    rows = [("alice", dalvik("QX-200")), ("alice", CHROME), ("bob", SAFARI)]
    found = learn(rows, "--key", "device", header=("device", "user_agent"))
    assert [(key, row["model"], row["family"]) for key, row in found.items()] == [
        ("alice", "QX-200", "Android"),
        ("bob", "", "iPhone"),
    ]


def test_explain_gives_contenders_slots_and_a_reason(tmp_path):
    learn(phones(TAC, [PICAPP, CHROME], 3), "--db", tmp_path / "db")
    text = tacit("explain", "--db", tmp_path / "db", TAC).out
    assert '3 of 3 handsets showed "QX-200"' in text
    assert "Android #; <here> Build/" in text
    assert text.index("QX-200") < text.index("otter")


def test_candidates_limits_the_contenders(tmp_path):
    learn(phones(TAC, [PICAPP]), "--db", tmp_path / "db", "--candidates", 1)
    text = tacit("explain", "--db", tmp_path / "db", TAC).out
    assert "1. QX-200" in text
    assert "  2. " not in text
