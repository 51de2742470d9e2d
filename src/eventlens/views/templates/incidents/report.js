const rows = JSON.parse(element("rows").textContent);
const numbers = new Map(rows.map((row, number) => [row, number]));
new Explorer((row) => element(`evidence-${numbers.get(row)}`).content.cloneNode(true)).setRows(rows);
