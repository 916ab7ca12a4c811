// Builds bugsieve.vsix in the repository's root, or at the given path, with the server's wheel inside.
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
rmSync("dist", { recursive: true, force: true });
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
copyFileSync("../LICENSE", "LICENSE");
await createVSIX({
  packagePath: resolve(process.argv[2] ?? "../bugsieve.vsix"),
  dependencies: false,
  allowMissingRepository: true,
});
