// Prints what Tint, the WGSL compiler of Chrome, finds wrong with each shader that is named.
//
//     node check.mjs FOLDER_WITH_NODE_MODULES SHADER...

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [tools, ...files] = process.argv.slice(2);
const entry = createRequire(resolve(tools, "index.js")).resolve("webgpu");
const { create } = await import(pathToFileURL(entry));
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });
// Otherwise Dawn prints each error a second time.
device.pushErrorScope("validation");
for (const file of files) {
  // wgpu enables subgroups through the device, and does not know the directive.
  const source = readFileSync(file, "utf8");
  const code = (source.includes("subgroupAdd") ? "enable subgroups; " : "") + source;
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  const faults = messages.filter((message) => message.type !== "info");
  const found = faults.map((fault) => `line ${fault.lineNum}: ${fault.message}`);
  console.log(`${basename(file)}: ${found.join("; ") || "valid"}`);
}
process.exit(0);
