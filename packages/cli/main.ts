#!/usr/bin/env node
import { COMMANDS } from "./command-list.ts";

const args = process.argv.slice(2);
const entry = COMMANDS.find(({ name }) => name === args[0]);

if (entry !== undefined && "loadBare" in entry) await (await entry.loadBare()).main(args.slice(1));
else await (await import("./program.ts")).runProgram(args);
