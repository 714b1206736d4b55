"""Owners, guests and forgers, and what hosts and radio types add."""

import random

import pytest
from support import dalvik, imei, log_text, tacit

TAC = "35123401"
CHROME = "Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile Safari/537.36"
DESKTOP = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/141.0.0.0 Safari/537.36"
APPLE = ["CaptiveNetworkSupport-481.0.1 wispr", "com.apple.trustd/3.0"]
ANDROID_HOSTS = ["mtalk.google.com", "connectivitycheck.gstatic.com"]
APPLE_HOSTS = ["courier.push.apple.com", "gateway.icloud.com"]
APPS = ["news.example.net", "video.example.org", "chat.example.com"]
FLOWS = ("imei", "user_agent", "host", "radio")


def ims(model):
    return f"PRD-IR92/13 term-Qorex/{model}-AB1.240105 device-type/smart-phone"


def sent(tac, serials, *agents):
    return [(imei(tac, serial), agent) for serial in serials for agent in agents]


def learn(rows, *options, header=("imei", "user_agent")):
    return tacit("learn", "-", "--add", "all", *options, stdin=log_text(rows, header)).by_tac


@pytest.mark.parametrize("guests", [2, 8])
def test_handsets_that_speak_like_iphones_outweigh_a_named_guest(guests, tmp_path):
    rows = sent(TAC, range(100), *APPLE) + sent(TAC, range(guests), dalvik("SM-Q710L"))
    row = learn(rows, "--db", tmp_path / "db")[TAC]
    assert (row["model"], row["brand"], row["status"]) == ("", "Apple", "family")
    assert f"{guests} of 100 handsets, {guests} records" in tacit("explain", "--db", tmp_path / "db", TAC).out


def test_an_ims_agent_is_never_a_guests():
    rows = sent(TAC, [1], ims("QX-200"), DESKTOP, *[dalvik("ZZ-9")] * 50, dalvik("LM-7"))
    rows += sent("35123402", [1], "iOS/18.1 iPhone", *[dalvik("ZZ-9")] * 50)
    assert [(row["model"], row["brand"]) for row in learn(rows).values()] == [
        ("QX-200", "Qorex"),
        ("", "Apple"),
    ]


def test_rows_without_an_agent_still_show_a_handset():
    others = [row for n in range(30) for row in sent(35200000 + n, range(20), dalvik(f"QX-{n}00"), "")]
    guest = sent(TAC, [0], dalvik("QX-100"), "")
    assert learn(others + guest)[TAC]["model"] == "QX-100"
    assert learn(others + guest + sent(TAC, range(1, 20), "", ""))[TAC]["model"] == ""


@pytest.mark.parametrize(
    "forged",
    [
        [dalvik("EV-666")],
        [ims("EV-666")],
        [dalvik("qx 200")],
        [DESKTOP, "iOS/18.1 iPhone"],
        [dalvik("EV-666"), dalvik("EV-667"), DESKTOP],
    ],
)
@pytest.mark.parametrize("naming", [1, 10])
def test_one_percent_of_the_handsets_cannot_change_a_model(forged, naming):
    """Each TAC has other forgers, so some of them have the luck to be sampled."""
    rows, tacs = [], range(35100000, 35100012)
    for tac in tacs:
        serials = random.Random(tac).sample(range(10**6), 1010)
        rows += sent(tac, serials[:1000], CHROME, "", "") + sent(tac, serials[:1000:naming], dalvik("QX-200"))
        rows += sent(tac, serials[1000:], *forged)
    assert {row["model"] for row in learn(rows).values()} == {"QX-200"}


def test_nor_can_they_name_a_phone_of_another_system():
    rows = sent(TAC, range(3000), *APPLE) + sent(TAC, range(3000, 3029), dalvik("EV-666"), ims("EV-666"))
    assert learn(rows)[TAC]["model"] == ""


def test_the_busiest_phones_keep_their_models_when_serials_are_masked():
    header, *lines = tacit("simulate", "--tacs", 800, "--rows", 100000).out.splitlines(keepends=True)
    masked = [line[:19] + "xxxxxx" + line[26:] for line in lines]
    whole, blind = (tacit("learn", "-", stdin=header + "".join(each)).by_tac for each in (lines, masked))
    busiest = sorted(whole, key=lambda tac: -int(whole[tac]["records"]))[:10]
    assert [blind[tac]["model"] for tac in busiest] == [whole[tac]["model"] for tac in busiest]


def calls(tac, hosts, agent="", count=12, first=0, radio="4G"):
    serials = range(first, first + count)
    return [(imei(tac, n), agent if host == hosts[0] else "", host, radio) for n in serials for host in hosts]


def phones(tac, maker_hosts, model="", **more):
    return calls(tac, APPS + ANDROID_HOSTS + maker_hosts, dalvik(model) if model else "", **more)


NAMED = [
    *phones("35200001", ["push.sam.example", "eu.store.sam.example"], "SM-Q100"),
    *phones("35200002", ["push.sam.example", "eu.store.sam.example"], "SM-Q200"),
    *phones("35200003", ["ota.opp.example", "id.opp.example"], "CPH1999"),
    *phones("35200004", [], "Nokia Q5"),
]
UNNAMED = [
    *phones("35300001", ["push.sam.example", "eu.store.sam.example"]),
    *phones("35300002", ["ota.opp.example", "id.opp.example"]),
    *phones("35300003", ["ota-asia.opp.example", "id-asia.opp.example"]),
    *phones("35300004", ["ota.other.example"]),
    *phones("35300005", []),
    *phones("35300005", ["push.sam.example", "eu.store.sam.example"], count=1),
    *calls("35300006", APPS + APPLE_HOSTS),
    *calls("35300007", ["meters.utility.example"], radio="2G"),
    *calls(
        "35300008", [*APPS, "acs.vendor.example", "www.msftconnecttest.com", *ANDROID_HOSTS, *APPLE_HOSTS]
    ),
]
INFERRED = {
    "35300001": ("Samsung", "Android", "phone"),
    "35300002": ("OPPO", "Android", "phone"),
    "35300003": ("OPPO", "Android", "phone"),  # by the parent domain
    "35300004": ("", "Android", "phone"),  # a brand that no agent names
    "35300005": ("", "Android", "phone"),  # one guest
    "35300006": ("Apple", "iOS", "phone"),
    "35300007": ("", "", "module"),
    "35300008": ("", "", "router"),
}


def inferred(found):
    assert {found[tac]["model"] for tac in INFERRED} == {""}
    return {tac: (found[tac]["brand"], found[tac]["family"], found[tac]["type"]) for tac in INFERRED}


def test_hosts_tell_brands_families_and_types():
    assert inferred(learn(NAMED + UNNAMED, "--hosts", "host", header=FLOWS)) == INFERRED
    assert set(inferred(learn(NAMED + UNNAMED, header=FLOWS)).values()) == {("", "", "")}


def test_apps_that_a_tacs_handsets_share_are_not_its_makers():
    """Handsets of one TAC may be alike, so even many of them are no proof of a maker's host."""
    pick, rows, brands = random.Random(1), [], {}
    for number in range(48):
        brand, tac = ["Nokia", "HTC", "LG", "Sony"][number % 4], str(35200000 + number)
        apps = [f"api.app{n}.example" for n in pick.sample(range(200), 20)]
        is_named = number < 32 and brand != "Sony"
        makers = [f"push.{brand.lower()}{n}.example" for n in range(3)]
        rows += phones(tac, apps + makers, f"{brand} Q{number}X" if is_named else "")
        brands[tac] = "" if brand == "Sony" else brand
    assert {tac: row["brand"] for tac, row in learn(rows, "--hosts", "host", header=FLOWS).items()} == brands


def test_a_brands_name_in_a_domain_tells_it_from_the_apps_of_its_one_named_tac():
    pick, rows = random.Random(1), []
    makers = ["Nokia", "LG", "Sony", "Acer"] * 6 + ["HTC", "HTC", *(f"Other{n}" for n in range(8))]
    for number, maker in enumerate(makers):
        apps = [f"api.app{n}.example" for n in pick.sample(range(600), 60)]
        own = [f"push.{maker}cloud.example", f"ota.{maker}.co.zz"]
        rows += phones(str(35200000 + number), apps + own, f"{maker} Q{number}X" if number < 25 else "")
    found = learn(rows, "--hosts", "host", header=FLOWS)
    assert [row["brand"] for row in found.values()][25:] == ["HTC"] + [""] * 8


def test_a_log_of_hosts_alone_uses_the_repositorys_names(tmp_path):
    db = tmp_path / "db"
    learn([row[:2] for row in NAMED if row[1]], "--db", db)
    flows = [(row[0], row[2]) for row in NAMED + UNNAMED]
    assert inferred(learn(flows, "--db", db, "--hosts", "host", header=("imei", "host"))) == INFERRED
    text = tacit("explain", "--db", db, "35300002").out
    assert "inference from the traffic: the hosts that it calls" in text
    assert "id.opp.example, ota.opp.example" in text


def test_a_catalogue_teaches_hosts_too(tmp_path):
    db = tmp_path / "db"
    learn(NAMED, "--db", db, "--hosts", "host", header=FLOWS)
    (tmp_path / "list.csv").write_text("tac,brand,model\n35300009,Veltrin,VT-1\n")
    tacit("catalog", "--db", db, tmp_path / "list.csv")
    rows = [
        row for tac in ("35300009", "35300010") for row in phones(tac, ["a.vel.example", "b.vel.example"])
    ]
    assert learn(rows, "--db", db, "--hosts", "host", header=FLOWS)["35300010"]["brand"] == "Veltrin"


def test_the_radio_is_the_best_that_a_fair_share_used():
    rows = calls("35100001", APPS, count=6, radio="3G") + calls(
        "35100001", APPS * 9, count=1, first=9, radio="5G"
    )
    rows += calls("35100002", APPS, count=30) + calls("35100002", APPS, count=5, radio="5G")
    rows += calls("35100003", APPS, count=1, radio="2G")
    assert [row["radio"] for row in learn(rows, "--radio", "radio", header=FLOWS).values()] == [
        "3G",
        "5G",
        "2G",
    ]


def test_one_registration_among_many_handsets_shows_volte():
    rows = sent(TAC, range(500), dalvik("QX-200"))
    assert [learn(rows + more)[TAC]["volte"] for more in ([], sent(TAC, [7], ims("QX-200")))] == ["", "yes"]


def test_the_sample_network_shows_a_brand_with_no_agent():
    log = tacit("simulate", "--encrypted").out
    found = tacit("learn", "-", "--hosts", "host", "--radio", "radio", "--add", "all", stdin=log).by_tac
    assert (found["86770019"]["model"], found["86770019"]["brand"]) == ("", "Zeta")
    assert [found[tac]["type"] for tac in ("35123401", "35440990", "86001177", "86001188")] == [
        "phone",
        "feature-phone",
        "router",
        "module",
    ]
    assert (
        tacit(
            "learn",
            "-",
            "--hosts",
            "host",
            "--radio",
            "radio",
            "--add",
            "all",
            "--threads",
            1,
            "--memory",
            "1M",
            stdin=log,
        ).by_tac
        == found
    )


def test_the_review_list_gives_explains_reason(tmp_path):
    db = tmp_path / "db"
    learn(sent(TAC, range(100), *APPLE) + sent(TAC, range(2), dalvik("SM-Q710L")), "--db", db)
    (row,) = tacit("lookup", "--db", db, "--review").rows
    assert row["runner_up"] == "SM-Q710L"
    assert f"Why: {row['reason']}" in tacit("explain", "--db", db, TAC).out
