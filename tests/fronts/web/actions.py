"""What a user does on the page."""

_TRANSFER = """files => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
}"""


def drop(page, files):
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(_TRANSFER, files)})


def enter(page, text):
    page.locator("#find").fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def exported(page):
    with page.expect_download() as download:
        page.locator("#export").click()
    return download.value.path().read_text()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {name}").click()
    return download.value.path().read_bytes()
