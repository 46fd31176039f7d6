// The grid: two dozen like claims at once. The odd ones are marked, and one key settles the rest.

import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { get } from "../api/client";
import type { FoundClaim, Group, ShownPage } from "../api/types";
import { Activity, Shell, UndoButton } from "../shell";
import { GRID, go, REPORT } from "../state/address";
import { sessionFor } from "../state/session";
import { Button } from "../ui/button";
import { useOwned } from "../ui/hooks";
import { useKeys } from "../ui/keys";
import { Section } from "../ui/parts";
import { type Option, pick } from "../ui/picker";
import { toast } from "../ui/toasts";
import { type Chosen, chooseValue, valuesOf } from "../ui/values";
import { counted, sentence, spoken } from "../ui/words";
import { doubtOf, Left, memoryOf, openInMemory } from "./links";
import type { Said } from "./marks";
import { cropOf, Pages, type Shown } from "./pages";
import { Tiles } from "./tiles";

const DIGITS = [..."123456789"];

const nameOf = ({ kind, name, value }: Group) =>
  kind === "label"
    ? spoken(value)
    : `${kind === "rel" ? "relation" : spoken(name)}: ${spoken(value)}`;
const same = (one: Group | null, other: Group | null) =>
  JSON.stringify(one && [one.kind, one.name, one.value]) ===
  JSON.stringify(other && [other.kind, other.name, other.value]);

let pagesShown = 0;

export function GridPage({ sample }: { sample: boolean }) {
  const pages = useOwned(() => new Pages(sample));
  const [shown, notice] = [pages.shown.value, pages.notice.value];
  const serial = useMemo(() => ++pagesShown, [shown]);
  const controls = (
    <>
      <Activity offline={Boolean(pages.trouble.value)} />
      <UndoButton
        run={() => pages.undo()}
        summary={shown?.marks.changed ? "the last mark" : pages.undoable.value?.summary}
      />
    </>
  );
  const dismiss = () => {
    pages.notice.value = null;
  };
  return (
    <Shell
      place={GRID}
      controls={controls}
      trouble={pages.trouble.value}
      banner={notice && <Left {...notice} dismiss={dismiss} />}
    >
      {!shown && <p class="nothing">One moment…</p>}
      {shown && !shown.page.claims.length && <End pages={pages} page={shown.page} />}
      {shown && shown.page.claims.length > 0 && <Grid key={serial} pages={pages} shown={shown} />}
    </Shell>
  );
}

function Grid({ pages, shown }: { pages: Pages; shown: Shown }) {
  const { page, marks } = shown;
  const [cursor, seen] = [useSignal(0), useSignal(false)];
  const chosen = page.claims[cursor.value];
  const { offered } = page;

  /** The marked ones, or with none, the chosen one. */
  function meant() {
    const odd = marks.odd(page.claims);
    return odd.length ? odd : page.claims.slice(cursor.value, cursor.value + 1);
  }
  const say = (said: Said) => marks.say(meant(), () => said);
  const name = (value?: string) => value && say({ op: "rewrite", value });
  const removes = page.group?.kind === "label";
  const deny = () => say({ op: removes ? "remove" : "reject" });

  async function other() {
    const claims = meant();
    const [first] = claims;
    if (!first) return;
    if (first.kind === "exist") return toast("It is there, or it is not: N says no", "held");
    if (claims.some((claim) => claim.kind !== first.kind || claim.name !== first.name))
      return toast("The marked claims are of different kinds: name them one at a time", "held");
    const title = claims.length > 1 ? `What are these ${claims.length}?` : "What is it?";
    const picked = await chooseValue(title, valuesFor(first));
    if (picked) marks.say(claims, () => ({ op: "rewrite", value: picked.value }));
  }

  function settle() {
    if (seen.value) pages.settle(shown);
    else toast("Nothing was confirmed: this page has only just come", "held");
  }

  const no = removes ? "Not there" : "Wrong";
  useKeys(() => [
    { keys: ["Y", "Enter"], help: "Settle the page", run: settle },
    { keys: DIGITS, help: "The marked ones are this", run: (key) => name(offered[+key - 1]) },
    { keys: ["O"], help: "They are something else", run: other },
    { keys: ["N"], help: `They are ${no.toLowerCase()}`, run: deny },
    { keys: ["S"], help: "Skip the page", run: () => pages.skip() },
    {
      keys: ["W"],
      help: "See the chosen one in Memory",
      run: () => chosen && openInMemory(chosen),
    },
    ...(pages.sample ? [] : [{ keys: ["/"], help: "Another class", run: () => find(pages, page) }]),
  ]);

  return (
    <div class="questions grid">
      <div class="work">
        <Asking page={page} />
        <Tiles shown={shown} cursor={cursor} seen={seen} />
        <div class="offered">
          {offered.map((value, at) => (
            <Button
              key={value}
              label={spoken(value)}
              hotkey={`${at + 1}`}
              title={value}
              run={() => name(value)}
            />
          ))}
        </div>
        <div class="answers">
          <Button label={outcomeOf(shown)} hotkey="Y" kind="yes" run={settle} />
          <Button label="Other…" hotkey="O" run={other} />
          <Button label={no} hotkey="N" kind="no" run={deny} />
          <span class="spacer" />
          <Button label="Skip" hotkey="S" kind="quiet" run={() => pages.skip()} />
        </div>
      </div>
      <aside>
        {chosen && <Closer claim={chosen} blind={pages.sample} />}
        {pages.sample ? (
          <Section title="Spot check">
            <p class="muted">
              These were drawn at random from all videos. Judge every one: the bound counts answers
              only up to the first that is left out.
            </p>
          </Section>
        ) : (
          <Groups pages={pages} page={page} />
        )}
      </aside>
    </div>
  );
}

async function valuesFor({ kind, session, claim }: FoundClaim): Promise<Option<Chosen>[]> {
  const own = await valuesOf(sessionFor(session), { claim });
  const others = kind === "label" ? await get("/api/classes", {}) : [];
  const more = others.filter(({ name }) => !own.some(({ value }) => value.value === name));
  return [
    ...own,
    ...more.map(({ name }) => ({ value: { value: name, new: true }, label: spoken(name) })),
  ];
}

function outcomeOf({ page, marks }: Shown) {
  const { verdicts, undecided } = marks.outcome(page.claims);
  const right = verdicts.filter(({ op }) => op === "accept").length;
  const parts = { confirm: right, change: verdicts.length - right, leave: undecided.length };
  const told = Object.entries(parts).filter(([, count]) => count);
  return sentence(told.map((part) => part.join(" ")).join(", "));
}

function Asking({
  page: { group, groups, spot_check: check, suggested, unread },
}: {
  page: ShownPage;
}) {
  const left = groups.find((figures) => same(figures.group, group))?.claims;
  const about = [
    check
      ? `Spot check of ${counted(check.answered + check.open, "claim")}`
      : left && `${left.toLocaleString()} to go`,
    "mark the odd ones out by a click, or Shift and their letter",
    !check &&
      Object.keys(suggested).length > 0 &&
      "those with a ? are suggestions: Esc clears them",
    unread > 0 && `${counted(unread, "video")} not yet indexed`,
  ];
  return (
    <div class="asking">
      <p>{sentence(about.filter(Boolean).join(" · "))}</p>
      <h1 id="question">
        {group ? (
          <>
            Are these all “<span class="role-0">{nameOf(group)}</span>”?
          </>
        ) : (
          "Is each of these true?"
        )}
      </h1>
    </div>
  );
}

function Closer({ claim, blind }: { claim: FoundClaim; blind: boolean }) {
  return (
    <section class="closer">
      <img key={cropOf(claim)} src={cropOf(claim, "whole")} alt="The whole frame" />
      <strong>{claim.says}</strong>
      <a href={memoryOf(claim)} title="See it in Memory. Key: W">
        {claim.video}
      </a>
      {!blind && <small>{doubtOf(claim)}</small>}
    </section>
  );
}

async function find(pages: Pages, { groups }: ShownPage) {
  const options = groups.map(({ group, claims }) => ({
    value: group,
    label: nameOf(group),
    hint: `${claims}`,
  }));
  const group = await pick({ title: "Show", options });
  if (group) pages.choose(group);
}

function Groups({ pages, page }: { pages: Pages; page: ShownPage }) {
  const kept = same(pages.group.value, page.group);
  return (
    <Section title="Still to be decided">
      <div class="groups">
        <button type="button" aria-pressed={!kept} onClick={() => pages.choose(null)}>
          <span>The most doubtful first</span>
          <kbd>/</kbd>
        </button>
        {page.groups.map(({ group, claims }) => (
          <button
            type="button"
            key={`${group.kind} ${group.name} ${group.value}`}
            aria-pressed={kept && same(group, page.group)}
            onClick={() => pages.choose(group)}
          >
            <span>{nameOf(group)}</span>
            <small>{claims.toLocaleString()}</small>
          </button>
        ))}
      </div>
    </Section>
  );
}

function End({ pages, page }: { pages: Pages; page: ShownPage }) {
  const skipped = pages.skipped.value.length;
  const rest = "Questions about boxes and ids are in the queue.";
  const title = pages.sample ? "Spot check" : "No label, attribute or relation is left to decide";
  return (
    <div class="rest">
      <h1>{skipped ? `${counted(skipped, "claim")} passed over` : title}</h1>
      <p>{pages.sample ? page.verdict : rest}</p>
      <div>
        {skipped > 0 && <Button label="Show them" run={() => pages.showSkipped()} />}
        <Button label="See the report" kind="primary" run={() => go(REPORT)} />
      </div>
    </div>
  );
}
