// The queue: one question at a time, one key an answer.

import { AllSessions } from "./all_sessions.js";
import { button, clamp, fill, h, onResize, section, svg } from "./dom.js";
import { askForValue } from "./edits.js";
import { chooseExport } from "./exporting.js";
import { recentSteps, stakes, verdicts } from "./parts.js";
import { around, image, mark, thumbnail, unitOf, viewBox, whole } from "./picture.js";
import { Queue } from "./queue.js";
import { replay } from "./replay.js";
import { TYPES, clock, counted, spoken } from "./words.js";

const DIGITS = [..."123456789"];
const PRELOADED = 6;

/** `source` is a Session, or AllSessions: then `session` and `film` follow the question. */
export function questionsView(source) {
  const across = source instanceof AllSessions;
  const queue = new Queue(source, draw, across ? PRELOADED : undefined);
  let session, film, motion;
  const [top, strip, answers] = ["asking", "looks", "answers"].map((name) =>
    h("div", { class: name }),
  );
  const [frame, crop] = ["frame", "crop"].map((name) => h("div", { class: ["screen", name] }));
  const stage = h("div", { class: "stage" }, frame, crop);
  const work = h("div", { class: "work" }, top, stage, strip, answers);
  const [rest, side] = [h("div", { class: "rest" }), h("aside")];
  const element = h("div", { class: "questions" }, work, rest, side);
  let [asked, look, marks, preloaded, restText] = [null, 0, true, [], null];

  const candidates = (card) => card.question.options.slice(2, 2 + DIGITS.length);

  function turnTo(next) {
    const playing = motion;
    [session, film, motion] = [next, next.film, replay(next.film, draw)];
    stage.style.setProperty("--shape", film.width / film.height);
    if (across) source.current = next;
    playing?.stop();
  }

  function answer(value) {
    if (!queue.listening || value === undefined) return;
    const { question, claim } = queue.current;
    const outdates = value !== "yes" && ["exist", "label"].includes(claim.type);
    queue.decide({ op: "answer", question: question.id, value }, outdates);
  }

  /** Of a thing that is there but is something else, the label is corrected. */
  async function other() {
    if (!queue.listening) return;
    const card = queue.current;
    const { id, label, label_claim } = card.subjects[0];
    const misnamed = card.claim.type === "exist";
    const claim = misnamed
      ? { id: label_claim, type: "label", about: id, value: label }
      : card.claim;
    const edit = await askForValue(card.session, claim);
    if (!edit) return;
    if (misnamed || queue.current?.key !== card.key) card.session.edit(edit, card.revision);
    else queue.decide(edit, claim.type === "label");
  }

  function showLook(at) {
    if (!queue.current) return;
    look = clamp(at, 0, queue.current.looks.length - 1);
    draw();
  }

  function toggleMarks() {
    marks = !marks;
    draw();
  }

  const play = () => queue.current && !film.still && motion.toggle(queue.current.looks[look].frame);
  const skip = () => queue.current && queue.skip();
  const openInMemory = () => session && (location.hash = session.link("memory"));

  function draw() {
    const card = queue.current;
    [work.hidden, rest.hidden] = [!card, Boolean(card)];
    if (card && card.session !== session) turnTo(card.session);
    const latest = session?.recent.length > 0 && section("Latest", recentSteps(session.recent));
    fill(side, card && [stakes(card), verdicts(card)], latest);
    if (!card) return across ? drawRestOfAll() : drawRest();
    if (asked !== session.id + card.question.id) {
      asked = session.id + card.question.id;
      look = card.looks.findIndex((seen) => seen.frame === card.question.frame);
      motion.stop();
    }
    look = clamp(look, 0, card.looks.length - 1);
    [session.focus, source.focus] = [card.claim.id, card.key];
    const skipped = source.skipped.has(card.key) && " · skipped before";
    const where = across ? ` in ${counted(source.count, "video")} · ${session.video}` : "";
    const about = `${counted(queue.left, "question")} left${where} · ${TYPES[card.claim.type]}`;
    const names = { id: "question", "data-claim": card.claim.id, "data-session": session.id };
    const heading = h("h1", names, coloured(card));
    fill(top, h("p", {}, about, skipped, card.claim.due > 0 && " · being checked again"), heading);
    drawLooks(card);
    drawAnswers(card);
    drawPictures();
    preloaded = queue.cards.slice(1, PRELOADED + 1).map((next) => {
      const src = next.session.film.picture(next.question.frame);
      return preloaded.find((kept) => kept.getAttribute("src") === src) ?? h("img", { src });
    });
  }

  function drawPictures() {
    const card = queue.current;
    if (!card) return;
    const seen = card.looks[look];
    crop.hidden = !seen.boxes.length;
    const zoomed = around(film, seen.boxes, crop.clientWidth / crop.clientHeight || 1);
    for (const [screen, region] of [
      [frame, whole(film)],
      [crop, zoomed],
    ]) {
      const shown = JSON.stringify([asked, seen, card.subjects, marks, region, screen.clientWidth]);
      if (screen.shown === shown) continue;
      screen.shown = shown;
      const drawn = seen.boxes.map((box, at) => {
        const { id, label } = card.subjects[at];
        // On a question of its label, the tag would suggest the answer.
        const tag =
          screen === frame && (card.claim.type === "label" ? id : `${spoken(label)} ${id}`);
        return mark(
          box,
          tag || null,
          unitOf(screen, region),
          region,
          { class: `role-${at}` },
          at > 0,
        );
      });
      const name = screen === frame ? "The frame" : "A closer look";
      const picture = svg("svg", { viewBox: viewBox(region), role: "img", "aria-label": name });
      fill(picture, image(film, seen.frame), marks && drawn);
      const boxless = !seen.boxes.length && h("span", {}, "No box was given for this.");
      fill(screen, picture, screen === frame && [motion.video, boxless]);
    }
  }

  function drawLooks(card) {
    const thumbnails = card.looks.map((seen, at) =>
      h(
        "button",
        {
          "aria-pressed": String(at === look),
          onclick: () => showLook(at),
          "data-focus": `look ${at}`,
        },
        thumbnail(film, seen.frame, seen.boxes),
        h("span", {}, clock(film.timeOf(seen.frame))),
      ),
    );
    const arrows = h("span", { class: "muted" }, h("kbd", {}, "←"), h("kbd", {}, "→"));
    fill(
      strip,
      thumbnails.length > 1 && [thumbnails, arrows],
      h("span", { class: "spacer" }),
      !film.still &&
        button(motion.video.hidden ? "Play" : "Stop", play, { key: "Space", kind: "quiet" }),
      button(marks ? "Hide marks" : "Show marks", toggleMarks, { key: "H", kind: "quiet" }),
      button("Fix in Memory", openInMemory, { key: "W", kind: "quiet" }),
    );
  }

  function drawAnswers(card) {
    fill(
      answers,
      button("Yes", () => answer("yes"), { key: "Y", kind: "yes" }),
      button("No", () => answer("no"), { key: "N", kind: "no" }),
      candidates(card).map((value, at) =>
        button(spoken(value), () => answer(value), { key: DIGITS[at] }),
      ),
      button(card.claim.type === "exist" ? "It is something else…" : "Other…", other, { key: "O" }),
      h("span", { class: "spacer" }),
      button("Skip", skip, { key: "S", kind: "quiet" }),
    );
  }

  function drawRest() {
    const { state, claims } = session.overview.status;
    const waiting = !queue.loaded || queue.left > 0 || session.unsaved > 0;
    const shown = JSON.stringify([waiting, state, claims]);
    if (shown === restText) return;
    restText = shown;
    if (waiting) return fill(rest, h("p", {}, "One moment…"));
    const [heading, text] = {
      running: ["The agents are at work", "Questions appear here as they come up."],
      failed: ["No questions for now", "The agents have not finished. Resume them above."],
    }[state] ?? [
      "No questions left",
      `${counted(claims.accepted, "claim")} accepted, ${claims.rejected} rejected.`,
    ];
    const unverified = state === "done" && claims.unverified > 0;
    const verify = () => session.edit({ op: "verify" }, session.revision);
    fill(
      rest,
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", {}, heading),
      h("p", {}, text, unverified && ` ${claims.unverified} unverified: nobody has settled them.`),
      h(
        "div",
        {},
        button("Look over the memory", openInMemory, { key: "W", kind: "primary" }),
        unverified && button("Check the unverified again", verify),
        button("Export", () => chooseExport(session), { key: "D" }),
      ),
    );
  }

  function drawRestOfAll() {
    const waiting = !queue.loaded || queue.left > 0 || source.unsaved > 0;
    if (waiting === restText) return;
    restText = waiting;
    if (waiting) return fill(rest, h("p", {}, "One moment…"));
    const back = button("See the sessions", () => (location.hash = "#/"), { kind: "primary" });
    fill(
      rest,
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", {}, "No questions left in any video"),
      h("p", {}, "Those of videos that are still running appear here as they come up."),
      h("div", {}, back),
    );
  }

  let recent;
  onResize(stage, drawPictures);
  if (!across) turnTo(source);
  return {
    element,
    close: () => motion?.stop(),
    undo: () => queue.undo(),
    keys: () => [
      { keys: ["Y"], help: "Yes", run: () => answer("yes") },
      { keys: ["N"], help: "No", run: () => answer("no") },
      {
        keys: DIGITS,
        help: "Another of the answers",
        run: (key) => queue.current && answer(candidates(queue.current)[key - 1]),
      },
      { keys: ["O"], help: "Any other value", run: other },
      { keys: ["S"], help: "Skip", run: skip },
      ...(across ? [{ keys: ["W"], help: "Go to this video's Memory", run: openInMemory }] : []),
      { keys: ["Space"], help: "Play the moment", run: play },
      { keys: ["H"], help: "Hide or show the marks", run: toggleMarks },
      {
        keys: ["←", "→"],
        help: "Other frames",
        run: (key) => showLook(look + (key === "→" ? 1 : -1)),
      },
    ],
    update() {
      queue.update();
      if (recent !== session?.recent || !queue.current) draw();
      recent = session?.recent;
    },
  };
}

/** The question, with each subject's id in the colour of its mark. */
function coloured({ question, subjects }) {
  return question.text.split(/(?=[ ?])/).map((word) => {
    const at = subjects.findIndex(({ id }) => id === word.trim());
    return at < 0 ? word : [" ", h("span", { class: `role-${at}` }, word.trim())];
  });
}
