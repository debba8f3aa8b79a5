// Bundles each page, src/NAME/main.tsx, into dist/NAME.js and dist/NAME.css, which web.go embeds.
import { existsSync } from "node:fs";
import { appendFile, readdir, readFile } from "node:fs/promises";
import { build } from "esbuild";

const pages = (await readdir("src")).map((name) => ({ in: `src/${name}/main.tsx`, out: name }));

const { metafile } = await build({
  entryPoints: pages.filter((page) => existsSync(page.in)),
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  metafile: true,
});

// A saved page is a copy of the libraries in it, so it carries their licences.
for (const [output, { inputs }] of Object.entries(metafile.outputs)) {
  const folders = Object.keys(inputs).flatMap((input) => input.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  for (const folder of new Set(folders)) {
    const licence = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    const text = await readFile(`${folder}/${licence}`, "utf8");
    // A browser drops carriage returns before it hashes the script.
    await appendFile(output, `/* ${folder.split("node_modules/").at(-1)}\n${text.replaceAll("\r", "")}*/\n`);
  }
}
