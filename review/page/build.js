// Bundles src/ into ../static, which is committed so that users need no Node.
// With --check it writes nothing, and fails if what is committed is not what src/ gives.

import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx"],
  outdir: "../static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2024",
  lineLimit: 200,
  legalComments: "none",
  banner: { js: "// Built from review/page. The libraries' licences are in licences.txt." },
  metafile: true,
  write: false,
});

const read = (...parts) => readFileSync(join(...parts), "utf8");

/** With those that it depends on, since a library may ship them inside its own file. */
function withDependencies(name) {
  const { dependencies = {} } = JSON.parse(read("node_modules", name, "package.json"));
  return [name, ...Object.keys(dependencies).flatMap(withDependencies)];
}

function licences() {
  const names = Object.keys(metafile.inputs)
    .flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [])
    .flatMap(withDependencies);
  const notices = [...new Set(names)].sort().map((name) => {
    const { version } = JSON.parse(read("node_modules", name, "package.json"));
    return `${name} ${version}\n\n${read("node_modules", name, "LICENSE").trim()}\n`;
  });
  return ["main.js holds these libraries.\n", ...notices].join(`\n${"-".repeat(80)}\n\n`);
}

for (const { path, text } of [
  ...outputFiles,
  { path: "../static/licences.txt", text: licences() },
]) {
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (read(path) !== text) {
    console.error(`${relative("../..", path)} is out of date: run \`make page\``);
    process.exitCode = 1;
  }
}
