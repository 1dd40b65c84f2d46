"use strict";
{
  const MOST_SHOWN = 25;
  const box = document.getElementById("search");
  const [input, status, body] = ["input", "p", "tbody"].map((name) => box.querySelector(name));
  const [header, ...lines] = document.getElementById("lines").textContent.split("\n");
  const names = header.split("\t");
  const plain = (text) => text.toLowerCase().replaceAll(",", "");
  let keys;

  // `n=8` must be that whole cell, a bare number any whole cell, and a word any part of the row.
  const test = (word) => {
    const [name, value] = word.split("=");
    const column = names.indexOf(name);
    if (value !== undefined && column >= 0) return (key) => key.split("\t")[column] === value;
    const part = /^\d+$/.test(word) ? `\t${word}\t` : word;
    return (key) => key.includes(part);
  };

  const show = () => {
    const tests = plain(input.value).replace(/\s*=\s*/g, "=").split(/\s+/).filter(Boolean).map(test);
    if (tests.length) keys ??= lines.map(plain);
    const found = lines.filter((_, index) => tests.every((passes) => passes(keys[index])));
    body.replaceChildren();
    for (const line of found.slice(0, MOST_SHOWN)) {
      const row = body.insertRow();
      line.split("\t").forEach((text, column) => {
        const cell = row.insertCell();
        cell.textContent = text;
        cell.dataset.name = names[column];
        cell.className = text.length > 22 ? "prose" : "";
      });
    }
    const count = (rows) => rows.length.toLocaleString("en");
    const cut = found.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} are shown.` : "";
    status.textContent = `${count(found)} of ${count(lines)} rows match.${cut}`;
  };

  input.addEventListener("input", show);
  box.hidden = false;
  show();
}
