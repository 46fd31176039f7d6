// The queue: one question at a time, one key an answer.

import type { FunctionComponent } from "preact";
import { useDemand } from "../state/pictures";
import { useKeys } from "../ui/keys";
import { RecentSteps, Section, Verdicts } from "../ui/parts";
import { classes, counted, percent, sentence, typeName } from "../ui/words";
import type { QuestionProps } from "./answers";
import { BoxQuestion, MissingQuestion } from "./box_questions";
import { ClaimQuestion } from "./claim_question";
import { IdentityQuestion } from "./identity_question";
import { type Asked, picturesOf, type Queue } from "./queue";
import { Rest } from "./rest";
import { SpanQuestion } from "./span_question";
import { SpotCheckEnd, SpotCheckPanel, spotCheckProgress } from "./spot_check";

const LONG_QUESTION = 70;
/** So many pictures of the next questions are fetched before the thumbnails of this one. */
const BEFORE_THUMBNAILS = 3;

/** A kind of question is one component: its pictures, its answers and their keys. */
const KINDS: Record<string, FunctionComponent<QuestionProps>> = {
  identity: IdentityQuestion,
  box: BoxQuestion,
  missing: MissingQuestion,
  span: SpanQuestion,
};

export function QuestionsView({ queue }: { queue: Queue }) {
  const card = queue.current.value;
  useDemand(card ? picturesOf(card) : [], "now");
  const coming = [...new Set(queue.cards.value.slice(1).flatMap(picturesOf))];
  useDemand(coming.slice(0, BEFORE_THUMBNAILS), "next");
  useDemand(coming.slice(BEFORE_THUMBNAILS), "later");
  useKeys(() => {
    const idle = { keys: ["Y", "N"], help: "Yes or no", run: answerUnseen };
    const goOn = { keys: ["Enter"], help: "Go on", run: () => queue.goOn() };
    return queue.notice.value ? [goOn] : queue.current.value ? [] : [idle];
  });

  /** With no question on screen, an answer may be meant for the one that an undo brings back. */
  function answerUnseen(key: string) {
    const value = key === "Y" ? "yes" : "no";
    queue.answer({ name: sentence(value), value: () => value });
  }

  const session = card?.owner ?? queue.only;
  const recent = session?.recent.value ?? [];
  const Kind = KINDS[card?.question.kind ?? ""] ?? ClaimQuestion;
  return (
    <div class="questions">
      <div class="work">
        <SpotCheckEnd card={card} />
        {card ? (
          <>
            <Asking card={card} queue={queue} />
            <Kind key={`${card.key} ${card.question.id}`} card={card} queue={queue} />
          </>
        ) : (
          <Rest queue={queue} />
        )}
      </div>
      <aside>
        {card?.spot_check ? (
          <SpotCheckPanel />
        ) : (
          <>
            {card && <Stakes card={card} />}
            {card && <Verdicts card={card} />}
            {recent.length > 0 && (
              <Section title="Latest">
                <RecentSteps steps={recent} />
              </Section>
            )}
          </>
        )}
      </aside>
    </div>
  );
}

function Asking({ card, queue }: QuestionProps) {
  const { left = 0, sessions = 0 } = queue.counts.value ?? {};
  const [notice, held] = [queue.notice.value, queue.held.value];
  const about = [
    `${counted(left, "question")} left${queue.only ? "" : ` in ${counted(sessions, "video")}`}`,
    !queue.only && card.owner.overview.value?.name,
    typeName(card.claim.type),
    queue.skipped.value.includes(card.key) && "skipped before",
    card.claim.due > 0 && "being checked again",
  ];
  const awaited = queue.undoing.value ? "the undo is done" : "the picture has come";
  return (
    <div class="asking">
      <p>
        {card.spot_check && <b class="badge running">{spotCheckProgress(card)}</b>}
        {about.filter(Boolean).join(" · ")}
      </p>
      <h1
        id="question"
        class={classes(card.question.text.length > LONG_QUESTION && "long")}
        data-claim={card.claim.id}
        data-session={card.session}
      >
        <Wording card={card} />
      </h1>
      {notice ? (
        <button type="button" class="notice" onClick={() => queue.goOn()}>
          {sentence(notice.text)}. <kbd>↵</kbd> Go on
        </button>
      ) : held ? (
        <span class="notice" role="status">
          {held.reply.name} is held until {awaited}. <kbd>U</kbd> takes it back.
        </span>
      ) : null}
    </div>
  );
}

/** What follows the question mark only explains it. */
function Wording({ card }: { card: Asked }) {
  const [asked = "", ...more] = card.question.text.split(/(?<=\?) (?!Is )/);
  return (
    <>
      {coloured(asked, card)} {more.length > 0 && <small>{more.join(" ")}</small>}
    </>
  );
}

/** With each subject's id in the colour of its mark. */
function coloured(text: string, { subjects }: Asked) {
  const words = text.split(/([ ?,])/);
  return words.map((word, place) => {
    const at = subjects.findIndex(({ id }) => id === word);
    // A track's number may also be that of a frame.
    const noun = words[place - 2] ?? "";
    const isNoun = noun === "object" || subjects[at]?.label.toLowerCase().includes(noun);
    const named = at >= 0 && (isNoun || !/^[\d.]+$/.test(word));
    return named ? <span class={`role-${Math.min(at, 1)}`}>{word}</span> : word;
  });
}

function Stakes({ card }: { card: Asked }) {
  return (
    <div class="stakes">
      <div>
        <b>{card.informed ? percent(card.claim.belief) : "–"}</b>
        likely to be right
      </div>
      <div>
        <b>{card.dependants.toLocaleString()}</b>
        {card.dependants === 1 ? "claim depends" : "claims depend"} on it
      </div>
    </div>
  );
}
