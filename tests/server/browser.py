"""A user's whole visit, in Chromium."""

import contextlib
import shutil

from cases import expect, require_program
from chromium import PROGRAM, Chromium
from jobs import expect_frames
from rig import FRAMES, RATE, clip_luma, expect_in, expect_near, gamma_of, wait_for

NAME = "<img src=x onerror=alert(1)> & 'é' #1?.mp4"


def read_luma(page, selector):
    """Of what an image or a video shows, in limited range."""
    grey = page.run(f"""const canvas = document.createElement("canvas").getContext("2d");
        canvas.drawImage({page.find(selector)}, 0, 0, 8, 8);
        canvas.getImageData(4, 4, 1, 1).data[1]""")
    return 16 + grey * 219 / 255


def expect_stills(page, frame, gamma):
    page.wait("""$("#stills").ariaBusy === "false" && $("#after").complete""")
    expect(page.run("""$("#still-error").textContent"""), "")
    expect_near(read_luma(page, "#before"), clip_luma(frame), 2)
    expect_near(read_luma(page, "#after"), gamma_of(clip_luma(frame), gamma), 2)


def upload(page, rig):
    shutil.copy(rig.clip, rig.folder / NAME)
    (rig.folder / "notes.mp4").write_text("Not a video.\n" * 100)
    page.drop("#drop", rig.folder / "notes.mp4", rig.folder / NAME)
    expect_in(NAME, page.run(f"{page.find('#files li')}.textContent"))
    expect_in("damaged", page.run("""$("#uploads .error").textContent"""))
    page.click("[aria-label='Dismiss notes.mp4']")
    expect_stills(page, 0, 1)


def tune(page, server):
    """Returns the gamma that the slider ends at."""
    catalog = server.call("GET", "catalog")
    # All in one script, so that only a bare chain is left for a still.
    counts = page.run("""const counts = [];
        for (const option of $("#element").options) {
          $("#element").value = option.value;
          $("#chain").addEventListener("input", (e) => e.stopPropagation(), {once: true});
          $("#add").click();
          counts.push($("#chain li").querySelectorAll("[data-property]").length);
          $("#chain li").remove();
        }
        for (const option of Array.from($("#preset").options).reverse()) {
          $("#preset").value = option.value;
          $("#preset").dispatchEvent(new Event("input"));
          counts.push($("#chain").children.length);
        }
        counts""")
    controls = [len(element["properties"]) for element in catalog["elements"]]
    expect(counts, [*controls, *(len(p["filters"]) for p in reversed(catalog["presets"])), 0])

    page.choose("#element", "clgamma")
    page.tab_to("#add")
    page.press("Enter")
    page.type("#chain [type=number]", "1.5")
    page.tab_to("[data-property=gamma]")
    for _ in range(5):
        page.press("ArrowRight")
    gamma = page.run("""$("#chain [type=number]").valueAsNumber""")
    expect(1.6 < gamma < 2, True)
    expect_stills(page, 0, gamma)
    page.choose("#time", "2")
    expect_stills(page, 2 * RATE, gamma)
    return gamma


def queue_two(page, server):
    page.type("#quality", "100")
    page.type("#start", "0:01")
    # The server finds both at once, so that the first cannot end before the second is queued.
    with server.paused_for(2):
        page.click("#queue")
        page.type("#start", "0")
        page.click("#queue")
    page.find("#job-1.done")
    page.find("#job-2.done")
    jobs = server.call("GET", "jobs")
    expect(len({job["device"] for job in jobs}), 2)
    expect_in(jobs[0]["device"], page.run("""$("#job-2").textContent"""))
    return next(job["id"] for job in jobs if job["settings"]["start"] == 1)


def play(page, job, gamma):
    page.tab_to(f"[aria-label='Compare job {job}']")
    page.press("Enter")
    page.wait("""$("#result").readyState > 1 && $("#original").readyState > 1""")
    page.run("""$("#result").play()""")
    page.wait("""$("#original").played.length > 0 || $("#result").ended""")
    page.run("""$("#result").pause()""")

    def expect_in_step(time):
        page.wait(f"""!$("#result").seeking && !$("#original").seeking && $("#original").paused &&
            Math.abs($("#original").currentTime - {1 + time}) < 0.002""")
        luma = clip_luma(int((1 + time) * RATE))
        wait_for("the original's frame", lambda: abs(read_luma(page, "#original") - luma) < 2)
        wanted = gamma_of(luma, gamma)
        wait_for("the result's frame", lambda: abs(read_luma(page, "#result") - wanted) < 3)

    page.run("""$("#result").currentTime = 2.25""")
    expect_in_step(2.25)
    page.click("#key-frames button")
    expect_in_step(0)
    page.wait("""Array.from(document.querySelectorAll("#key-frames img"), (i) => i.naturalWidth)
        .filter(Boolean).length >= 2""")
    expect_near(read_luma(page, "#key-frames img"), clip_luma(RATE), 2)
    expect_near(read_luma(page, "#key-frames img + img"), gamma_of(clip_luma(RATE), gamma), 2)
    page.press("Escape")
    page.wait("""!$("#player").open""")


def fail_and_delete(page, server):
    page.type("#start", "9")
    page.click("#queue")
    expect_in("no frame", page.run(f"{page.find('#job-3.failed')}.textContent"))
    expect(page.run("""$("#alert").hidden"""), True)  # it had the error of an earlier action
    page.click("[aria-label='Delete job 3']")
    page.wait("""!$("#job-3")""")
    expect(server.states(), ["done", "done"])


def follow_another_tab(page, server, gamma):
    video = server.upload("other.mp4")
    page.run("""window.dispatchEvent(new Event("focus"))""")
    page.find("[aria-label='Delete other.mp4']")

    # To that video and back, while a still is being made.
    page.choose("#time", "0")
    expect_stills(page, 0, gamma)
    page.run("""$("#sdr").click();
        for (const radio of document.querySelectorAll("#files [type=radio]")) radio.click()""")
    expect_stills(page, 0, gamma)

    server.call("DELETE", f"files/{video}")
    page.click("[aria-label='Delete other.mp4']")
    page.wait("""!$("[aria-label='Delete other.mp4']") && !$("#alert").hidden""")


def cancel_and_retry(page, rig):
    server = rig.start(*rig.gate())
    server.add_job(1)
    page.call("Page.navigate", url=server.url)
    page.tab_to("[aria-label='Cancel job 4']")
    page.press("Enter")
    page.find("#job-4.cancelled")
    page.press("Enter")  # the focus is on Retry now
    page.find("#job-4.running")


def uploads_tunes_queues_plays_and_downloads(rig):
    require_program(PROGRAM)
    server = rig.start("--devices", "cpu", POCL_DEVICES="pthread pthread")
    with contextlib.closing(Chromium(rig.folder)) as page:
        page.resize(1280, 800)
        page.call("Page.navigate", url=server.url)
        page.find("#element option")
        upload(page, rig)
        gamma = tune(page, server)
        job = queue_two(page, server)
        play(page, job, gamma)

        page.click(f"[aria-label='Download job {job}']")
        (saved,) = wait_for("the download", lambda: list(rig.folder.glob(f"*-{job}.mp4")))
        wait_for(
            "all of it", lambda: saved.read_bytes() == server.call("GET", f"jobs/{job}/result")
        )
        expect_frames(saved.read_bytes(), range(RATE, FRAMES), gamma)

        page.resize(360, 700, is_phone=True)
        expect(page.run("document.documentElement.scrollWidth"), 360)
        follow_another_tab(page, server, gamma)
        fail_and_delete(page, server)
        expect(page.run("""document.querySelectorAll("img[src=x]").length"""), 0)
        expect([u for u in page.urls if not u.startswith((server.url, "blob:", "data:"))], [])
        server.stop()
        cancel_and_retry(page, rig)
        expect(page.problems, [])


CASES = [uploads_tunes_queues_plays_and_downloads]
