// The editors, by the names that the server gives to label types.
//
// An editor is a function of { card, rows, labels, onChange, onAddLabel }. `rows` are the cells to start from, or null.
// It returns its `element`, a line of `help`, `rows()` and `focus()`, and perhaps `onKey(event)`, which says whether it
// used the key.

import { state } from "../server.js";
import { choice } from "./choice.js";
import { interlinear } from "./interlinear.js";
import { spans } from "./spans.js";
import { table } from "./table.js";
import { word } from "./word.js";

const EDITORS = { choice, interlinear, spans, table, word };

export const createEditor = (settings) => EDITORS[state.project.editor](settings);
