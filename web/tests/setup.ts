import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Writes the profiles of tests/profiles into a folder, which PROFILES names until the tests end. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), "blazar-profiles-"));
  execFileSync("go", ["run", "./profiles", folder], { cwd: import.meta.dirname, stdio: "inherit" });
  process.env.PROFILES = folder;
  return () => rmSync(folder, { recursive: true });
}
