"""A reader of the report, who has either a mouse and a wide window, or a finger and a phone."""

import csv
import io
import re

from axe_playwright_python.sync_playwright import Axe

DEVICES = {
    "desktop": {"viewport": {"width": 1360, "height": 860}},
    "phone": {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True},
}


class Reader:
    """`faults` collects the page's errors, and its requests for anything but itself."""

    def __init__(self, browser, report, device="desktop", address=""):
        self.uri, self.faults, self.is_phone = report.as_uri(), [], device == "phone"
        self.width = DEVICES[device]["viewport"]["width"]
        self.page = browser.new_page(offline=True, **DEVICES[device])
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("request", lambda request: request.url == self.uri or self.faults.append(request.url))
        self.page.goto(f"{self.uri}#{address}")
        self.wait()

    def wait(self):
        self.page.wait_for_function("document.querySelector('main').ariaBusy === 'false'")

    def leave(self, action):
        """Do what leads to another page, and wait until that is drawn."""
        self.page.evaluate("document.querySelector('main').prepend(document.createElement('data'))")
        action()
        self.page.wait_for_function("!document.querySelector('main > data')")
        self.wait()

    def open(self, address):
        """As a new entry in the history, even if the address is the present one."""
        script = "to => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')); }"
        self.leave(lambda: self.page.evaluate(script, f"#{address}"))

    def press(self, target, **where):
        (target.tap if self.is_phone else target.click)(**where)

    def press_button(self, name):
        self.press(self.page.get_by_role("button", name=name).first)

    def follow(self, link):
        self.leave(lambda: self.press(link))

    def type(self, label, keys):
        self.press(self.page.get_by_label(label, exact=True))
        self.page.keyboard.type(str(keys))

    def point_of(self, ccode):
        """Where a state's marker is in the window."""
        self.page.locator(".frame").scroll_into_view_if_needed()
        marker = self.page.locator(f".marker[data-state='{ccode}']").bounding_box()
        return marker["x"] + marker["width"] / 2, marker["y"] + marker["height"] / 2

    def choose_on_map(self, ccode):
        (self.page.touchscreen.tap if self.is_phone else self.page.mouse.click)(*self.point_of(ccode))

    def marked(self, role):
        """The states that the map marks so."""
        markers = self.page.locator(f".frame .marker.{role}")
        return set(markers.evaluate_all("markers => markers.map(marker => Number(marker.dataset.state))"))

    def box(self, title):
        heading = self.page.locator(":scope > h3", has_text=re.compile(f"^{title}"))
        return self.page.locator("section.box").filter(has=heading).first

    def text(self, selector="main"):
        return self.page.inner_text(selector)

    def saved_csv(self, within=None):
        """The rows of the first table, as its button saves them."""
        with self.page.expect_download() as download:
            self.press((within or self.page).get_by_role("button", name="Save as CSV").first)
        return list(csv.DictReader(io.StringIO(download.value.path().read_bytes().decode("utf-8-sig"), newline="")))

    def serious_findings(self):
        """Of axe-core."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(Axe().axe_script)
        violations = self.page.evaluate("axe.run({ resultTypes: ['violations'] }).then(result => result.violations)")
        return [
            (violation["id"], violation["nodes"][0]["html"])
            for violation in violations
            if violation["impact"] in {"serious", "critical"}
        ]
