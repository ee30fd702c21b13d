// Reads jobs of { table, cases: [[text, cast]] } and prints each one's marks and skipped entries.

import { readFileSync } from "node:fs";
import { Marker } from "../../ltbias_gui/link/extension/marks.js";

const answers = JSON.parse(readFileSync(0, "utf8")).map(({ table, cases }) => {
    const marker = new Marker(table);
    const marks = cases.map(([text, cast]) => marker.find(text, cast).map(({ start, end, entry }) => [start, end, entry.key]));
    return { marks, skipped: marker.skipped };
});
process.stdout.write(JSON.stringify(answers));
