// The list of sessions, live while they run, and the files that never became one.

import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { get, post, urlOf } from "./api/client";
import type { ListedSession, Refusal } from "./api/types";
import { go, link, note, noted, ONE_QUEUE } from "./state/address";
import { Button } from "./ui/button";
import { useFetched } from "./ui/hooks";
import { focusKeys, useKeys } from "./ui/keys";
import { Progress } from "./ui/parts";
import { complain } from "./ui/toasts";
import { counted, sentence, when } from "./ui/words";

const PAGE = 50;

export function SessionsView() {
  const [search, limit] = [useSignal(noted("", "search") ?? ""), useSignal(PAGE)];
  const input = useRef<HTMLInputElement>(null);
  const read = () => get("/api/listing", { search: search.value, limit: limit.value + 1 });
  const { value: listing, failure, again } = useFetched(read, [search.value, limit.value], true);
  const answerAll = () => go(ONE_QUEUE);
  useKeys(() => [
    { keys: ["/"], help: "Find a video", run: () => input.current?.focus() },
    focusKeys("Choose a session", ".sessions a"),
  ]);

  function find(text: string) {
    [search.value, limit.value] = [text, PAGE];
    note("", { search: text || null });
  }

  function showMore() {
    limit.value += PAGE;
  }

  const dismiss = (file: string) =>
    post("/api/refusals/dismiss", {}, { file }).then(again, complain);
  return (
    <div class="page">
      <div>
        <div class="title">
          <h1>Sessions</h1>
          <input
            type="search"
            placeholder="Find a video"
            aria-label="Find a video"
            ref={input}
            value={search.value}
            onInput={(event) => find(event.currentTarget.value)}
          />
          {listing && listing.questions > 0 && (
            <Button
              label={`Answer ${counted(listing.questions, "question")} in ${counted(listing.waiting, "video")}`}
              hotkey="Q"
              kind="primary"
              run={answerAll}
            />
          )}
        </div>
        {failure && <p class="nothing">{sentence(failure)}.</p>}
        {listing && listing.refusals.length > 0 && (
          <Refusals refusals={listing.refusals} dismiss={dismiss} />
        )}
        {listing && (
          <div class="sessions">
            {listing.sessions.slice(0, limit.value).map((listed) => (
              <Row key={listed.status.session} {...listed} />
            ))}
            {!listing.sessions.length && <Empty searched={Boolean(search.value)} />}
          </div>
        )}
        <div class="more">
          {listing && listing.sessions.length > limit.value && (
            <Button label="Show more" run={showMore} />
          )}
        </div>
      </div>
    </div>
  );
}

function Row({ status, name, short_id }: ListedSession) {
  const { session, state, superseded_by: successor } = status;
  const said = {
    waiting: counted(status.questions, "question"),
    failed: "stopped",
    running: status.queued ? "queued" : "running",
    done: "done",
  }[state];
  return (
    <a href={link(session)}>
      {status.revision > 0 ? (
        <img src={urlOf("/api/sessions/{session}/thumbnail", { session })} alt="" loading="lazy" />
      ) : (
        <i />
      )}
      <span>
        <strong title={status.path}>{name}</strong>
        <small>
          {short_id} · {when(status.created)}
        </small>
        {successor && (
          <small>Run again with other annotations. Its questions left the queue.</small>
        )}
        {status.error && <small>{sentence(status.error)}</small>}
      </span>
      <Progress status={status} />
      <span class={`badge ${successor ? "unverified" : state}`}>
        {successor ? "superseded" : said}
      </span>
    </a>
  );
}

function Refusals({ refusals, dismiss }: { refusals: Refusal[]; dismiss: (file: string) => void }) {
  return (
    <details class="refusals" open={refusals.length <= 5}>
      <summary>{counted(refusals.length, "file")} could not be run</summary>
      {refusals.map(({ file, error, time }) => (
        <p key={file}>
          <span>
            <strong>{file}</strong>
            <small>
              {when(time)} · {sentence(error)}
            </small>
          </span>
          <Button label="Dismiss" kind="quiet" run={() => dismiss(file)} />
        </p>
      ))}
    </details>
  );
}

function Empty({ searched }: { searched: boolean }) {
  if (searched) return <p class="nothing">No video has such a name.</p>;
  return (
    <p class="nothing">
      No sessions yet. Start one with <code>impact-cycle run VIDEO</code> and it will appear here.
    </p>
  );
}
