"use strict";

// Builds the page's elements. Recorded text is only ever set as text, never as markup.
const byId = (id) => document.getElementById(id);
const seconds = (time) => `${time.toFixed(2)} s`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS(byId("svg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) made.append(child);
  return made;
}

// Gives each new text the next of `choices`, and the same one ever after.
function allot(given, text, choices) {
  if (!given.has(text)) given.set(text, choices[given.size % choices.length]);
  return given.get(text);
}

// The index of the last of `items`, which are in order of time, that is not after `time`, or -1.
function indexAt(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
