// Writes the API's types from the server's own OpenAPI schema. They are never committed, so the
// page is always checked against the server as it is.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const python = "../../.venv/bin/python";
const schema = JSON.parse(execFileSync(python, ["-m", "impact_cycle.review.schema"]));

// A field with a default is typed as always there. That holds for a reply, but not for what is sent.
for (const { properties = {} } of Object.values(schema.components.schemas)) {
  const { op, ...fields } = properties;
  if (op || fields.supervisor) for (const field of Object.values(fields)) delete field.default;
}

writeFileSync("src/api/schema.d.ts", astToString(await openapiTS(schema)));
