"""Headless Chromium, and axe-core in it."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from . import ROOT, wait_until
from .ports import Port

AXE = Path(os.environ.get("AXE", ROOT / "build/axe/node_modules/axe-core/axe.min.js"))
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
         " --disable-component-update --disable-sync --no-proxy-server --disable-dev-shm-usage")


class Driver(Service):
    """Selenium itself would pick a port without holding it, and talk to whatever answers there."""

    def __init__(self):
        self.held = Port()
        super().__init__(shutil.which("chromedriver"), port=self.held.number)

    @property
    def service_url(self):
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self):
        return self.held.is_served_by(self.process)

    def stop(self):
        with self.held:
            if self.process.poll() is None:
                super().stop()


class Browser(webdriver.Chrome):
    """It waits for no page to end, so that a preview can be seen. It finds no host by name."""

    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.page_load_strategy = "none"
        for flag in [*FLAGS.split(), f"--user-data-dir={folder}",
                     *["--no-sandbox"] * (os.geteuid() == 0),
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Driver(), options=options)

    def set_width(self, width, height=900):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def page_width(self):
        return self.execute_script("return document.documentElement.scrollWidth")

    def after(self, action):
        """Does something that leads to another page, and waits for all of that."""
        self.execute_script("window.isOld = true")
        action()
        wait_until(lambda: self.execute_script(
            "return !window.isOld && document.readyState == 'complete'"))

    def visit(self, url):
        self.after(lambda: self.get(url))

    def one(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def follow(self, text):
        self.after(self.find_element(By.PARTIAL_LINK_TEXT, text).click)

    def sign_in(self, base, name):
        """As one of those in users.py."""
        self.visit(base + "/sign-in")
        self.one("[name=name]").send_keys(name)
        self.one("[name=password]").send_keys(f"{name}-password")
        self.after(self.one("main button").click)

    def texts(self, selector):
        """Of those that can be seen."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(each => each.checkVisibility()).map(each => each.innerText)", selector)

    def violations(self):
        self.execute_script(AXE.read_text())
        found = self.execute_async_script("axe.run().then(arguments[0])")
        assert found["passes"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]]
