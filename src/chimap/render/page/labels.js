// Label placement for the interactive map. It takes its candidate places and costs from placement.py, and searches
// briefly enough to run after every zoom. Lengths are pixels in the frame, with y upward.

const GAP = 1.5;

function strikes([x0, y0, x1, y1], [left, bottom, right, top]) {
  const dx = x1 - x0, dy = y1 - y0, width = right - left, height = top - bottom;
  const x = x0 + x1 - left - right, y = y0 + y1 - bottom - top;
  return Math.abs(x) < width + Math.abs(dx) && Math.abs(y) < height + Math.abs(dy)
    && Math.abs(x * dy - y * dx) < width * Math.abs(dy) + height * Math.abs(dx);
}

function crosses(a, b) {
  const dx = a[2] - a[0], dy = a[3] - a[1], ex = b[2] - b[0], ey = b[3] - b[1], x = b[0] - a[0], y = b[1] - a[1];
  const turn = dx * ey - dy * ex, first = x * ey - y * ex, second = x * dy - y * dx;
  return first * (first - turn) < 0 && second * (second - turn) < 0;
}

const touches = (a, b, gap) => a[0] < b[2] + gap && a[2] > b[0] - gap && a[1] < b[3] + gap && a[3] > b[1] - gap;

/** From a marker's edge to the nearest place on its label, or null where the two lie close. */
function leaderTo([left, bottom, right, top], x, y, radius) {
  const endX = Math.max(left, Math.min(right, x)), endY = Math.max(bottom, Math.min(top, y)), length = Math.hypot(endX - x, endY - y);
  return length > radius + 5 ? [x + (endX - x) * radius / length, y + (endY - y) * radius / length, endX, endY] : null;
}

/** For a label whose middle was chosen by hand. It stays inside the frame. */
function pinnedPlace({ x, y, radius, width, height }, middle, frame) {
  const [a, b] = [width, height].map((size, at) => Math.max(size / 2, Math.min(frame[at] - size / 2, middle[at])));
  const box = [a - width / 2, b - height / 2, a + width / 2, b + height / 2];
  return { box, leader: leaderTo(box, x, y, radius) };
}

/** The places around a label's point that are inside the frame and clear of every marker, cheapest first. */
function candidates(label, markers, shafts, frame, rules) {
  const { x, y, radius, width, height } = label, found = [];
  const far = rules.reaches.at(-1) + 30;
  const near = markers.filter((m) => m !== label && touches(m.box, [x - width, y, x + width, y], far));
  for (const [step, reach] of rules.reaches.entries()) {
    for (const [ux, uy, alongX, alongY] of rules.directions) {
      const out = radius / Math.max(Math.abs(ux), Math.abs(uy)) + reach, endX = x + ux * out, endY = y + uy * out;
      const left = endX - alongX * width, bottom = endY - alongY * height;
      const box = [left, bottom, left + width, bottom + height], leader = [x + ux * radius, y + uy * radius, endX, endY];
      if (left < 2 || bottom < 2 || box[2] > frame[0] - 2 || box[3] > frame[1] - 2) continue;
      if (near.some((m) => touches(box, m.box, 0.5))) continue;
      let cost = reach + (step ? 6 : 0) + (uy ? 2 : 0);
      for (const { box: other } of near) {
        cost += rules.ambiguity * (2 * touches(box, other, 4) + 0.7 * touches(box, other, 9)) * (step ? 0.2 : 1);
        if (step && strikes(leader, other)) cost += 2 * rules.ambiguity;
      }
      cost += 25 * Math.min(2, shafts.filter((shaft) => strikes(shaft, box)).length);
      const hull = [Math.min(left, x), Math.min(bottom, y), Math.max(box[2], x), Math.max(box[3], y)];
      found.push({ box, hull, leader: step ? leader : null, cost });
    }
  }
  return found.sort((a, b) => a.cost - b.cost);
}

/** Gives each of `labels`, which come most important first, a `place` or null. */
function placeLabels(labels, markers, shafts, frame, rules) {
  let seed = 1;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  for (const [rank, label] of labels.entries()) {
    label.options = candidates(label, markers, shafts, frame, rules);
    label.worth = rules.unlabelled * (1 + 3 * (1 - rank / labels.length) ** 2);
    label.place = null;
  }
  function conflict(a, b, penalty) {
    if (!touches(a.hull, b.hull, GAP)) return 0;
    return (touches(a.box, b.box, GAP) ? penalty : 0)
      + (a.leader && strikes(a.leader, b.box) ? rules.strike : 0)
      + (b.leader && strikes(b.leader, a.box) ? rules.strike : 0)
      + (a.leader && b.leader && crosses(a.leader, b.leader) ? rules.crossing : 0);
  }
  function improve(label, penalty, heat) {
    let least = label.worth;
    label.place = null;
    const others = labels.map((other) => other.place).filter(Boolean);
    for (const option of label.options) {
      if (option.cost >= least) break;
      let cost = option.cost + heat * random();
      for (const other of others) {
        cost += conflict(option, other, penalty);
        if (cost >= least) break;
      }
      if (cost < least) [least, label.place] = [cost, option];
    }
  }
  const total = () => labels.reduce((sum, { place, worth }) => sum + (!place ? worth : labels.reduce(
    (own, other) => own + (other.place && other.place !== place ? conflict(place, other.place, 0) / 2 : 0), place.cost)), 0);
  /** Lets a label displace others, and those others in turn. Undoes it all unless the whole cost falls. */
  function pushIn(label) {
    const before = labels.map((one) => one.place), cost = total(), waiting = [label];
    for (const [turn, one] of waiting.entries()) {
      improve(one, turn < 6 ? 10 + 14 * turn : Infinity, turn < 6 ? 50 : 0);
      for (const other of labels) {
        if (other !== one && one.place && other.place && touches(one.place.box, other.place.box, GAP)) {
          other.place = null;
          waiting.push(other);
        }
      }
    }
    if (total() > cost) labels.forEach((one, at) => { one.place = before[at]; });
  }
  for (let sweep = 0; sweep < 24; sweep++) {
    for (const label of labels) improve(label, 20 * 1.15 ** sweep, 80 * 0.87 ** sweep);
  }
  // From here on no overlap is allowed, and the least important give way first.
  for (const label of [...labels].reverse().concat(labels)) improve(label, Infinity, 0);
  const crowded = labels.filter((label) => !label.place || label.place.leader);
  const needy = crowded.concat(...Array(4).fill(crowded.filter((label) => !label.place)));
  for (let turn = 0; turn < Math.min(10 * needy.length, 1.2e6 / labels.length ** 2); turn++) pushIn(needy[turn % needy.length]);
  if (labels.filter((label) => !label.place).length > rules.hopeless * labels.length) {
    for (const label of labels) label.worth *= rules.tangle;
  }
  for (const label of [...labels].reverse().concat(labels)) improve(label, Infinity, 0);
}
