// Changes a part of the page in place. Scrolling, focus, a selection and an opened example all
// belong to nodes, so a node that is still wanted is never replaced or moved.

export function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    updateText(node, fresh.data);
  } else if (!node.isEqualNode(fresh)) {
    updateAttributes(node, fresh);
    updateChildren(node, fresh);
  }
}

// Only the characters that differ are replaced, so that a selection around them stays.
function updateText(node, text) {
  const old = node.data;
  const most = Math.min(old.length, text.length);
  let start = 0;
  while (start < most && old[start] === text[start]) {
    start++;
  }
  let end = 0;
  while (start + end < most && old[old.length - 1 - end] === text[text.length - 1 - end]) {
    end++;
  }
  if (old !== text) {
    node.replaceData(start, old.length - start - end, text.slice(start, text.length - end));
  }
}

function updateAttributes(node, fresh) {
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) {
      continue;
    }
    if (value === null) {
      node.removeAttribute(name);
    } else {
      node.setAttribute(name, value);
    }
  }
}

function updateChildren(parent, fresh) {
  const left = [...parent.childNodes].map((node) => ({ node, key: keyOf(node) }));
  for (const wanted of [...fresh.childNodes]) {
    const key = keyOf(wanted);
    const at = left.findIndex((old) => old.key === key);
    // Text is everywhere, so a match further on would say nothing about what lies between.
    if (at < 0 || (at > 0 && wanted.nodeType !== Node.ELEMENT_NODE)) {
      parent.insertBefore(wanted, left[0]?.node ?? null);
    } else {
      left.splice(0, at).forEach((old) => old.node.remove());
      update(left.shift().node, wanted);
    }
  }
  left.forEach((old) => old.node.remove());
}

// What makes a node the same one in the next version of the page.
function keyOf(node) {
  const named = node.id || node.dataset?.key;
  const titled = ["SECTION", "TR"].includes(node.nodeName) ? node.firstElementChild?.textContent : "";
  return `${node.nodeName} ${named || titled}`;
}
