// The script for a tag, or for importScripts.
import * as unlost from './index.ts';

Object.assign(globalThis, {unlost});
unlost.install();
