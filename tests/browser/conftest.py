"""Headless Chromium and Firefox, which open reports as files, as their readers do."""

import os
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars"
)
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "ui.useOverlayScrollbars": 1,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
}


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.run = driver, downloads, driver.execute_script

    def visit(self, address):
        """From another page, or a change of the fragment alone would keep the document."""
        self.driver.get("about:blank")
        self.driver.get(address)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText.trim())", selector
        )

    def search(self, text):
        self.find("#search").clear()
        self.find("#search").send_keys(text)
        return self.texts(".row .key")

    def follow(self, action):
        """Does what changes the address, and waits until the page has heard of it."""
        self.run("window.heard = false; addEventListener('popstate', () => (window.heard = true))")
        action()
        until(lambda: self.run("return window.heard"))
        return self.texts(".row .key")

    def download(self):
        saved = self.downloads / "devices.csv"
        self.find("#download").click()
        until(lambda: list(self.downloads.iterdir()) == [saved] and saved.stat().st_size)
        content = saved.read_bytes()
        saved.unlink()
        return content


class Chromium(Browser):
    def __init__(self, profile, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = [
            *CHROMIUM_FLAGS.split(),
            f"--user-data-dir={profile}",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = ChromeService(shutil.which("chromedriver"))
        super().__init__(webdriver.Chrome(service=service, options=options), downloads)
        self.send = self.driver.execute_cdp_cmd
        self.send("Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})

    def open(self, path, width=1200, height=900, scheme="light", scripts=True):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", screen)
        self.send(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )
        self.send("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self.visit(path.as_uri())

    def complaints(self):
        return self.driver.get_log("browser")


class Firefox(Browser):
    """It cannot change its colour scheme or switch scripts off while it runs, and keeps no log for us."""

    def __init__(self, profile, downloads):
        # Its toolbars would keep the window wider than a phone.
        (profile / "chrome").mkdir()
        (profile / "chrome/userChrome.css").write_text(
            ":root, body { min-width: 0 !important } #navigator-toolbox { display: none }"
        )
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
        for flag in ("-headless", "-profile", str(profile)):
            options.add_argument(flag)
        for name, value in {**FIREFOX_SETTINGS, "browser.download.dir": str(downloads)}.items():
            options.set_preference(name, value)
        service = FirefoxService(shutil.which("geckodriver"), log_path=str(profile / "driver.log"))
        super().__init__(webdriver.Firefox(service=service, options=options), downloads)

    def open(self, path, width=1200, height=900):
        self.driver.set_window_size(width, height)
        self.visit(path.as_uri())

    def complaints(self):
        return []


@pytest.fixture(scope="session")
def browsers(tmp_path_factory):
    started = {}

    def start(kind):
        if kind is Firefox and not shutil.which("geckodriver"):
            pytest.skip("geckodriver is not on the PATH")
        if kind not in started:
            started[kind] = kind(tmp_path_factory.mktemp("profile"), tmp_path_factory.mktemp("downloads"))
        return started[kind]

    yield start
    for each in started.values():
        each.driver.quit()


@pytest.fixture(params=[Chromium, Firefox])
def browser(browsers, request):
    """A script error, a malformed shape or anything that the page's policy blocks fails the test."""
    yield browsers(request.param)
    assert browsers(request.param).complaints() == []


@pytest.fixture
def chromium(browsers):
    yield browsers(Chromium)
    assert browsers(Chromium).complaints() == []
