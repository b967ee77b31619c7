"""The desk and assistants' packets, in a real browser, with simulated students."""

import csv
import io
import json
import shutil
from base64 import b64encode
from random import Random

import pypdfium2
import pytest
from course import DESIGN, TRACE, Course, answers_text, served
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import expect

from perceptutor.files.images import page_image

WHY = """[[problem]]
kind = "question"
text = "Why can no single unit compute XOR?"
rubric = [{ points = 2, for = "Says that it draws a line" }, { points = 2, for = "Shows why" }]
"""


def photo(form="JPEG", **how):
    image = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(image).text((20, 20), "my working", "black")
    image.save(file := io.BytesIO(), form, **how)
    return file.getvalue()


def idle(page):
    expect(page.locator("#busy")).to_be_hidden(timeout=30_000)
    expect(page.locator("#trouble")).to_be_hidden()


def go(page, screen):
    page.click(f'nav a[href="#{screen}"]')
    expect(page.locator(f"#{screen}")).to_be_visible(timeout=30_000)


def test_thirty_answers_are_marked_by_keyboard_with_two_assistants(page, tmp_path):
    students = [f"s{i:02}" for i in range(30)]
    course = Course.create(tmp_path, WHY, students)
    for i, student in enumerate(students):
        words = "It draws a line." if i < 5 else f"<img src=x onerror=alert(1)> Answer {i}"
        course.hand_in(student, {"answers.txt": f"1.answer = {words}"})
    course.grade()
    course.run("export", "marking", "--assistant", "Kim", "--assistant", "Lee")
    returned = []
    for name in ("Kim", "Lee"):
        assert "Student S" not in course.read(f"export/marking/{name}.html")
        page.goto((course.folder / f"export/marking/{name}.html").as_uri())
        expect(page.locator("#place")).to_contain_text("1 of 13")
        for _ in range(13):
            page.keyboard.press("1")
            page.keyboard.press("Enter")
        expect(page.locator("#tally")).to_have_text("All are marked.")
        with page.expect_download() as download:
            page.click("#save")
        returned.append(shutil.copy(download.value.path(), tmp_path / f"{name}.json"))
    kims = json.loads(returned[0].read_text())
    clash = kims["events"][0] | {"id": "other", "who": "Lee", "items": []}
    (tmp_path / "clash.json").write_text(json.dumps(kims | {"events": [clash]}))

    with served("open", course.folder) as address:
        page.goto(address)
        expect(page.locator("#left")).to_contain_text("30 to mark")
        assert page.request.post(f"{address}run/grade").status == 403
        assert page.request.get(f"{address}file/record.db").status == 404
        page.set_input_files("#returned", [*returned, returned[0], tmp_path / "clash.json"])
        expect(page.locator("#left")).to_contain_text("and 1 to mark", timeout=30_000)
        assert course.results()[clash["student"]]["status"] == "held"
        go(page, "marking")
        expect(page.locator("#clash")).to_contain_text("Kim gave 2, and Lee gave 0")
        expect(page.locator("#work .prose")).to_be_visible()
        assert "Student" not in page.inner_text("#place") and not page.locator("#work img").count()
        for key in ("2", "0", "u", "b", "1", "Enter", "c", *"Neat", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#points")).to_have_text("5 out of 4")
        page.keyboard.press("a")
        page.select_option("#item select", "0")
        page.fill("#item [name=points]", "1")
        page.keyboard.press("Enter")
        expect(page.locator("#points")).to_have_text("4 out of 4")
        page.evaluate("() => saving")
    # The desk was killed, and never asked to grade.
    course.write("overrides-kim.csv", "id,problem,score\ns29,1,1\n")
    course.write("overrides.csv", "id,problem,score\ns29,1,7\n")
    scores = {student: result["score"] for student, result in course.grade().items()}
    assert scores == dict.fromkeys(students, 2.5) | {clash["student"]: 10, "s29": 7}
    assert "Shows why (+2). Adjustment (+1). Neat" in course.feedback(clash["student"])


def test_each_sort_of_held_student_is_settled(page, tmp_path):
    course = Course.create(tmp_path, TRACE, ["ann", "bob", "cy", "di", "ed"], generate=False)
    with served("open", course.folder) as address:
        page.goto(address)
        page.get_by_role("button", name="Generate").click()
        expect(page.locator("#sheets")).to_contain_text("5 have", timeout=30_000)
        sheets = course.sheets()
        right = {student: answers_text(sheet) for student, sheet in sheets.items()}
        plot = {
            "data": {
                "image/png": b64encode(photo("PNG")).decode(),
                "text/html": "<script>x</script>",
            }
        }
        cells = [{"cell_type": "code", "source": "plot()", "outputs": [plot]}]
        course.hand_in(
            "ann",
            {
                "page.heic": photo("HEIF"),
                "a.pdf": photo("PDF"),
                "n.ipynb": json.dumps({"cells": cells}),
            },
        )
        course.hand_in("bob", {"answers.txt": right["cy"]})
        course.hand_in(
            "di", {"answers.txt": right["ed"].replace(sheets["ed"]["sheet"], sheets["di"]["sheet"])}
        )
        course.hand_in("cy", {"answers.txt": right["cy"]})
        course.hand_in("unknown person", {"answers.txt": right["ed"]})
        page.set_input_files(
            "#download", shutil.make_archive(tmp_path / "in", "zip", course.submissions)
        )
        expect(page.locator("#statuses")).to_contain_text("held", timeout=30_000)
        go(page, "queue")

        def settle(name, then):
            page.locator("#remedy").get_by_role("button", name=name).first.click()
            expect(page.locator("#remedy h2").first).to_contain_text(then, timeout=30_000)

        page.select_option("#remedy [name=student]", "ed")
        settle("Save", then="ann")
        assert (
            page.locator("#evidence img").count() == 3
            and not page.locator("#evidence script").count()
        )
        page.get_by_text("Type their answers in").click()
        for line in right["ann"].splitlines()[1:]:
            name, _, value = line.partition(" = ")
            page.fill(f'#remedy [name="{name}"]', value)
        settle("Mark these answers", then="bob")
        page.fill("#remedy [name=score]", "lots")
        page.locator("#remedy").get_by_role("button", name="Save").click()
        expect(page.locator("#trouble")).to_contain_text("not a number")
        page.fill("#remedy [name=score]", "")
        page.select_option("#remedy [name=sheet]", sheets["cy"]["sheet"])
        settle("Save", then="di")
        assert page.locator("#evidence .sides h3").all_inner_texts() == ["di", "ed"]
        page.select_option("#remedy [name=excused]", "yes")
        page.locator("#remedy").get_by_role("button", name="Save").click()
        expect(page.locator("#evidence")).to_contain_text("Nobody is waiting", timeout=30_000)
    found = {student: (r["status"], r["score"]) for student, r in course.results().items()}
    assert found == dict.fromkeys(sheets, ("graded", 10)) | {"di": ("excused", None)}


def scanned(pdf, rng):
    """Each page as a worn copier gives it."""
    for index in range(len(pypdfium2.PdfDocument(pdf))):
        image = page_image(pdf, index).resize((935, 1210)).filter(ImageFilter.GaussianBlur(0.5))
        yield image.rotate(
            rng.choice((0, 90, 180)) + rng.uniform(-2, 2), Image.BICUBIC, True, fillcolor="white"
        )


@pytest.mark.parametrize("variants", [0, 2])
def test_an_exam_goes_from_print_through_scans_to_grades(page, tmp_path, variants):
    course = Course.create(
        tmp_path,
        f'mode = "exam"\nformulas = {str(not variants).lower()}\nvariants = {variants}\n'
        + DESIGN
        + WHY,
    )
    course.run("export", "print")
    printed = course.folder / "export/print/sheets.pdf"
    text = " ".join(one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(printed))
    assert "Name:" in text and "answers.txt" not in text and "1.W" not in text
    assert ("should know" in text) == bool(variants)
    pages = [*scanned(printed, Random(1))]
    assert len(pages) == 4
    (scans := tmp_path / "scans").mkdir()
    pages[2].save(
        scans / "copier.pdf",
        save_all=True,
        append_images=[pages[1], Image.new("L", (900, 1200), 250), pages[0]],
    )
    (scans / "torn.jpg").write_bytes(photo())  # in place of bob's second page
    assert "4 pages read, and 1 blank" in course.run("grade", scans).stdout
    results = course.results()
    assert [r["status"] for r in results.values()] == ["held"] * 2
    assert variants or "problem 2 is missing" in " ".join(results["bob"]["review"])
    upright = [Image.open(path).size for path in (course.folder / "scans").iterdir()]
    assert sum(width < height for width, height in upright) == 3

    with served("open", course.folder) as address:
        page.goto(f"{address}#queue")
        owners = {
            sheet["sheet"]: who
            for who, sheet in zip(results, course.sheets().values(), strict=True)
        }
        for left in (4, 3, 2)[: 3 if variants else 1]:
            expect(page.locator("#remedy h2")).to_have_text("Whose page is this?", timeout=30_000)
            said, waiting = page.inner_text("#remedy p >> nth=0"), page.inner_text("#cases")
            page.select_option("#remedy [name=student]", owners.get(said[-8:-1], "bob"))
            if left == 4:
                page.select_option("#remedy [name=problem]", "2")
            page.locator("#remedy").get_by_role("button", name="Save").click()
            expect(page.locator("#cases")).not_to_have_text(
                waiting, use_inner_text=True, timeout=30_000
            )
        go(page, "marking")
        for question, keys in (("1", "11"), ("2", "00")):
            page.select_option("#question", question)
            for key in keys:
                expect(page.locator("#work img")).to_have_count(1)
                page.keyboard.press(key)
                page.keyboard.press("Enter")
        go(page, "week")
        idle(page)
    rows = csv.DictReader(io.StringIO(course.read("grades.csv")))
    assert [(row["status"], row["score"]) for row in rows] == [("graded", "10")] * 2
    assert course.feedback("ann").count("data:image/jpeg") == 2
