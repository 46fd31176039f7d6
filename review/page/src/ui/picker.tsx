// Choosing by typing.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { dialog, type Finish } from "./dialogs";
import { useFetched } from "./hooks";
import { LongList } from "./long_list";
import { clamp } from "./numbers";
import { sentence, spoken } from "./words";

const ROW = 32;
const PICTURE_ROW = 58;

export interface Option<Value> {
  value: Value;
  label: string;
  hint?: string;
  /** Words that mean just this. Typing one chooses it. */
  words?: string[];
  /** Further words by which it is found. */
  related?: string[];
  picture?: () => ComponentChildren;
}

interface Props<Value> {
  title: string;
  options: Option<Value>[] | Promise<Option<Value>[]>;
  /** Lets a name that is not listed be chosen. Enter then never takes a mere part for the whole. */
  unlisted?: (typed: string) => Option<Value>;
}

export const pick = <Value,>(props: Props<Value>) =>
  dialog<Value>(props.title, (finish) => <Picker {...props} finish={finish} />, "picker");

const plain = (text: string) =>
  spoken(text).normalize().toLowerCase().trim().split(/\s+/).join(" ");

function matching<Value>(
  options: Option<Value>[],
  text: string,
  unlisted?: Props<Value>["unlisted"],
) {
  const typed = plain(text);
  if (!typed) return options;
  const rank = ({ label, words = [], related = [] }: Option<Value>) => {
    if (plain(label) === typed) return 0;
    if (words.map(plain).includes(typed)) return 1;
    const at = [label, ...words, ...related].map(plain).join("\n").indexOf(typed);
    return at < 0 ? Infinity : 2 + at;
  };
  const ranked = options.map((option) => ({ option, rank: rank(option) }));
  const found = ranked.filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank);
  const listed = found.map(({ option }) => option);
  if (!unlisted || found[0]?.rank === 0) return listed;
  return listed.toSpliced(found[0]?.rank === 1 ? 1 : 0, 0, unlisted(text.trim()));
}

function Picker<Value>({
  title,
  options,
  unlisted,
  finish,
}: Props<Value> & { finish: Finish<Value> }) {
  const [text, active, entered] = [useSignal(""), useSignal(0), useSignal(false)];
  const fetched = useFetched(async () => options, []);
  const known = Array.isArray(options) ? options : fetched.value;
  const found = known ? matching(known, text.value, unlisted) : [];
  const at = clamp(active.value, 0, found.length - 1);

  // An Enter that comes before the options waits for them.
  useLayoutEffect(() => {
    if (!entered.value || !(known || fetched.failure)) return;
    entered.value = false;
    if (found[at]) finish(found[at].value);
  });

  function onKeyDown(event: KeyboardEvent) {
    const completion = found.slice(at).find((option) => known?.includes(option));
    if (event.key === "ArrowDown") active.value = (known ? at : active.value) + 1;
    else if (event.key === "ArrowUp") active.value = Math.max(at - 1, 0);
    else if (event.key === "Enter" && !event.isComposing) entered.value = true;
    else if (event.key === "Tab" && completion) [text.value, active.value] = [completion.label, 0];
    else return;
    event.preventDefault();
  }

  const height = known?.some((option) => option.picture) ? PICTURE_ROW : ROW;
  const waiting = fetched.failure ? `${sentence(fetched.failure)}.` : "One moment…";
  return (
    <>
      <input
        role="combobox"
        aria-controls="options"
        aria-expanded
        aria-label={title}
        aria-activedescendant={`option-${at}`}
        placeholder="Type to search; Tab completes"
        autocomplete="off"
        maxLength={200}
        readOnly={entered.value}
        value={text.value}
        onInput={(event) => {
          [text.value, active.value] = [event.currentTarget.value, 0];
        }}
        onKeyDown={onKeyDown}
      />
      <div class="options" role="listbox" id="options">
        <LongList
          items={found}
          height={height}
          reveal={at}
          nothing={known ? "Nothing matches." : waiting}
        >
          {(option, style, index) => (
            <div
              key={index}
              role="option"
              tabIndex={-1}
              id={`option-${index}`}
              class="row"
              style={style}
              aria-selected={index === at}
              onClick={() => finish(option.value)}
              onKeyDown={onKeyDown}
            >
              {option.picture?.()}
              <span title={option.label}>{option.label}</span>
              <small>{option.hint}</small>
            </div>
          )}
        </LongList>
      </div>
    </>
  );
}
