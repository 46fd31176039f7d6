// The data set's report. The server words it, and says which claims each figure counts.

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { get, post, urlOf } from "../api/client";
import type { Cell, Chart, ShownReport, Table } from "../api/types";
import { Shell } from "../shell";
import { GRID, go, REPORT, SAMPLE } from "../state/address";
import { allSaved } from "../state/outbox";
import { knownName } from "../state/reviewer";
import { Button } from "../ui/button";
import { form } from "../ui/dialogs";
import { useFetched } from "../ui/hooks";
import { useKeys } from "../ui/keys";
import { complain } from "../ui/toasts";
import { counted, sentence } from "../ui/words";
import { listOf } from "./links";

const FIRST_ROWS = 8;
const MORE_ROWS = 100;
const SAMPLE_SIZE = 72;

export function ReportPage() {
  const videos = useSignal(MORE_ROWS);
  const read = () => allSaved().then(() => get("/api/report", { videos: videos.value }));
  const { value: report, failure, again } = useFetched(read, [videos.value]);
  useLayoutEffect(() => void (report?.unread && again()), [report]);
  const open = report?.spot_check?.waiting.length;
  const check = () => (open ? go(GRID, SAMPLE) : drawSample().catch(complain));
  const download = () => location.assign(urlOf("/api/report/file", {}));
  useKeys(() => [
    { keys: ["P"], help: "Spot check of the whole set", run: check },
    { keys: ["D"], help: "Download as one file", run: download },
  ]);
  const wanted = (rows: number) => {
    videos.value = Math.max(videos.value, rows);
  };
  return (
    <Shell place={REPORT}>
      <div class="page report">
        <div>
          <div class="title">
            <h1>Report</h1>
            <span class="spacer" />
            <Button
              label={open ? `Spot check: ${open} to go` : "Spot check"}
              hotkey="P"
              run={check}
            />
            <Button label="Download" hotkey="D" run={download} />
          </div>
          {failure && <p class="nothing">{sentence(failure)}.</p>}
          {!report && !failure && <p class="nothing">One moment…</p>}
          {report && <Sheet report={report} wanted={wanted} />}
        </div>
      </div>
    </Shell>
  );
}

async function drawSample() {
  const size = {
    label: "Claims to draw: 72 right answers bound the errors at 4.1%",
    value: SAMPLE_SIZE,
    min: 1,
    max: 2000,
  };
  const [typed] = (await form("Spot check of the whole set", [size], "Draw")) ?? [];
  const supervisor = typed && (await knownName());
  if (!supervisor) return;
  await post("/api/spot-check", {}, { size: Number(typed), supervisor });
  go(GRID, SAMPLE);
}

function Sheet({ report, wanted }: { report: ShownReport; wanted(videos: number): void }) {
  return (
    <>
      {report.unread > 0 && (
        <p class="caveat" role="status">
          Indexing: {counted(report.unread, "video")} to go.
        </p>
      )}
      <div class="figures">
        {report.sheet.figures.map((figure) => (
          <p key={figure.name}>
            <b>
              <Figure {...figure} />
            </b>
            {figure.name}
          </p>
        ))}
      </div>
      {report.sheet.tables.map((table) => (
        <Part
          key={table.name}
          table={table}
          chart={table.name === "progress" ? report.chart : null}
          {...(table.name === "videos" && { total: report.videos, wanted })}
        />
      ))}
    </>
  );
}

const Figure = ({ text, claims }: Cell) => (claims ? <a href={listOf(claims)}>{text}</a> : text);

interface Props {
  table: Table;
  chart: Chart | null;
  /** For a table of which the server gives only as many rows as are wanted. */
  total?: number;
  wanted?(rows: number): void;
}

function Part({ table, chart, total = table.rows.length, wanted }: Props) {
  const more = useSignal(0);
  const rows = table.rows.slice(0, more.value || (chart ? 0 : FIRST_ROWS));
  const kind = (column: number) => (column < table.words ? undefined : "number");
  function showMore() {
    more.value += MORE_ROWS;
    wanted?.(more.value);
  }
  return (
    <section id={table.name}>
      <h2>{table.title}</h2>
      <p class="muted">{table.note}</p>
      {chart && <Lines {...chart} />}
      {rows.length > 0 && (
        <table>
          <tr>
            {table.headings.map((heading, at) => (
              <th key={heading} scope="col" class={kind(at)}>
                {heading}
              </th>
            ))}
          </tr>
          {rows.map((row, number) => (
            <tr key={number}>
              {row.map((cell, at) => (
                <td key={at} class={kind(at)}>
                  <Figure {...cell} />
                </td>
              ))}
            </tr>
          ))}
        </table>
      )}
      {rows.length < total && (
        <Button
          label={rows.length ? `Show more of ${total.toLocaleString()}` : "Show the figures"}
          kind="quiet"
          run={showMore}
        />
      )}
    </section>
  );
}

function Lines({ decisions, errors, expected, found }: Chart) {
  return (
    <figure>
      <small>{counted(errors, "error")}</small>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img">
        <title>Errors expected and found, by decisions</title>
        <polyline class="waiting" points={expected} />
        <polyline class="done" points={found} />
      </svg>
      <figcaption>
        <span>0</span>
        <span>
          <b class="waiting">errors expected</b> · <b class="done">errors found</b>
        </span>
        <span>{counted(decisions, "decision")}</span>
      </figcaption>
    </figure>
  );
}
