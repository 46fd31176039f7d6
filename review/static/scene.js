// The memory as the page holds it, with what is selected in it and which frame is shown.

import { lastAtMost } from "./film.js";
import { spoken } from "./words.js";

const DOUBT_FIRST = ["escalated", "unverified", "accepted"];

export class Scene {
  frame = 0;
  /** The id of the selected claim. An entity is selected through its existence. */
  selected = null;
  filter = { statuses: new Set(DOUBT_FIRST), types: new Set(), text: "" };
  revision = null;
  claims = new Map();
  entities = new Map();
  relations = new Map();
  shown = { claims: [], entities: [], relations: [] };

  constructor(film, onchange) {
    this.film = film;
    /** Called with "data", "selection" or "frame". */
    this.onchange = onchange;
  }

  load({ revision, entities, relations, claims }) {
    const byId = (rows) => new Map(rows.map((row) => [row.id, row]));
    this.revision = revision;
    this.entities = byId(entities.map((entity) => ({ ...entity, claims: [], links: [] })));
    this.relations = byId(relations);
    this.claims = byId(claims);
    for (const claim of claims) {
      if (claim.type !== "rel") this.entities.get(claim.about).claims.push(claim);
      else this.relations.get(claim.about).claim = claim;
    }
    for (const link of relations) {
      link.ends = [link.subject, link.object].map((id) => this.entities.get(id));
      link.ends.forEach((entity) => entity.links.push(link));
    }
    for (const entity of this.entities.values()) this.#describe(entity);
    this.applyFilter();
  }

  #describe(entity) {
    const own = (type) => entity.claims.find((claim) => claim.type === type);
    const [existence, naming] = [own("exist"), own("label")];
    const doubt = DOUBT_FIRST.find((status) => [existence.status, naming.status].includes(status));
    // One run for each shot: nothing is known of an entity across a cut.
    const runs = Map.groupBy(entity.boxes, ([frame]) => this.film.shotOf(frame));
    Object.assign(entity, {
      existence,
      naming,
      name: `${spoken(entity.label)} ${entity.id}`,
      status: existence.status === "rejected" ? "rejected" : doubt,
      runs: new Map([...runs].map(([shot, boxes]) => [shot, [boxes[0][0], boxes.at(-1)[0]]])),
      start: entity.boxes[0]?.[0] ?? 0,
      end: entity.boxes.at(-1)?.[0] ?? this.film.frames - 1,
    });
  }

  applyFilter() {
    const { statuses, types, text } = this.filter;
    const words = spoken(text).toLowerCase().split(" ").filter(Boolean);
    const claims = [...this.claims.values()].filter(
      (claim) =>
        statuses.has(claim.status) &&
        (!types.size || types.has(claim.type)) &&
        words.every((word) =>
          `${claim.id} ${claim.about} ${claim.statement}`.toLowerCase().includes(word),
        ),
    );
    const relations = claims
      .filter((c) => c.type === "rel")
      .map((c) => this.relations.get(c.about));
    const entities = [...new Set(claims.flatMap((claim) => this.subjectsOf(claim)))];
    this.shown = { claims, relations, entities: entities.sort((a, b) => a.start - b.start) };
    this.onchange("data");
  }

  subjectsOf(claim) {
    if (claim.type === "rel") return this.relations.get(claim.about).ends;
    return [this.entities.get(claim.about)];
  }

  get claim() {
    return this.claims.get(this.selected);
  }

  get subjects() {
    return this.claim ? this.subjectsOf(this.claim) : [];
  }

  get entity() {
    return this.claim && this.claim.type !== "rel" ? this.subjects[0] : undefined;
  }

  get relation() {
    return this.claim?.type === "rel" ? this.relations.get(this.claim.about) : undefined;
  }

  /** Select a claim, and go to a frame that shows it unless this one does. */
  select(id) {
    this.selected = id;
    const { subjects, relation } = this;
    const within = (frame) => !relation || (relation.start <= frame && frame <= relation.end);
    const shows = (frame) => within(frame) && subjects.every((entity) => this.boxOf(entity, frame));
    if (!shows(this.frame)) {
      const frames = subjects.flatMap(({ boxes }) => boxes.map(([at]) => this.film.nearest(at)));
      this.frame = frames.find(shows) ?? this.film.nearest(relation?.start ?? this.frame);
    }
    this.onchange("selection");
  }

  goTo(frame) {
    this.frame = this.film.nearest(frame);
    this.onchange("frame");
  }

  /** { box, given } on a frame of the film. Between given boxes it is a guess, within one shot. */
  boxOf({ boxes }, frame = this.frame) {
    const at = lastAtMost(boxes, frame, ([given]) => given);
    if (boxes[at]?.[0] === frame) return { box: boxes[at].slice(1), given: true };
    const shot = this.film.shotOf(frame);
    const near = [boxes[at], boxes[at + 1]].filter((b) => b && this.film.shotOf(b[0]) === shot);
    if (near.length === 2) {
      const share = (frame - near[0][0]) / (near[1][0] - near[0][0]);
      return { box: near[0].map((value, n) => value + (near[1][n] - value) * share).slice(1) };
    }
    const beside = near.find(([given]) => this.film.nearest(given) === frame);
    return beside && { box: beside.slice(1) };
  }
}
