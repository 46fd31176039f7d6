// Short names for the types that types.js generates from the server's schema.

import type { components, paths } from "./schema";

type Schemas = components["schemas"];

export type Box = Schemas["Look"]["boxes"][number];
export type Card = Schemas["Card"];
export type ClaimRow = Schemas["ClaimRow"];
export type ClaimStatus = ClaimRow["status"];
export type Coverage = Schemas["Coverage"];
export type Edit = Schemas["Submission"]["edit"];
export type EntityRow = Schemas["EntityRow"];
export type Link = Schemas["Link"];
export type ListedSession = Schemas["ListedSession"];
export type Look = Schemas["Look"];
export type Overview = Schemas["Overview"];
export type Receipt = Schemas["Receipt"];
export type Refusal = Schemas["Refusal"];
export type SceneRows = Schemas["Scene"];
export type SessionCard = Schemas["SessionCard"];
export type Setting = Schemas["Setting"];
export type Sighted = Schemas["Sighted"];
export type SpotCheckResult = Schemas["SpotCheckResult"];
export type Status = Schemas["Status"];
export type Step = Schemas["Step"];
export type ValuesQuery = NonNullable<
  paths["/api/sessions/{session}/values"]["get"]["parameters"]["query"]
>;

export type Cell = Schemas["Cell"];
export type Chart = Schemas["Chart"];
export type ClassUse = Schemas["ClassUse"];
export type Done = Schemas["Done"];
export type FoundClaim = Schemas["FoundClaim"];
export type Group = Schemas["Group"];
export type Selection = Schemas["Selection"];
export type ShownPage = Schemas["ShownPage"];
export type ShownReport = Schemas["ShownReport"];
export type Table = Schemas["Table"];
export type Undoable = Schemas["Undoable"];
export type Verdict = Schemas["Verdict"];
