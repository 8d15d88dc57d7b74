#!/usr/bin/env node
// This file is committed, so that npm can link the command before dist/ exists.
import './check-node-version.js';
// A named import of `enableCompileCache` would fail on an older Node before the version check runs.
import nodeModule from 'node:module';
import { fileURLToPath } from 'node:url';

// Node's default directory is in /tmp, which other users can write to. `portable` lets every user read this one.
const directory = fileURLToPath(new URL('../dist/compile-cache', import.meta.url));
nodeModule.enableCompileCache({ directory, portable: true });
await import(new URL('../dist/cli.js', import.meta.url).href);
