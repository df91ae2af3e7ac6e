import { plural, range, utc } from '../../ui/format.js';

export const rowsOf = (period) => (period.batch_rows ?? 0) + (period.stream_rows ?? 0);

export const isBuilt = (period) => period.batch_rows !== null;

export const isHole = (period) => period.segments === 0;

export const canRollBack = (period) => Date.parse(period.rollback_until) > Date.now();

export const hasShadowed = (period) => period.shadowed_stream_rows > 0 || period.shadowed_builds > 0;

/** What a period's data mostly is, as the class that colours it. */
export function kindOf(period) {
  if (isHole(period)) {
    return 'hole';
  }
  return isBuilt(period) ? 'batch' : 'stream';
}

/** A typed bound, written in full as the API's are, so that the two compare as text. */
const fullTimestamp = (text) => text.trim().replace('T', ' ') + '0000-01-01 00:00:00'.slice(text.trim().length);

/** The indexes `{first, last}` of the periods that a chosen range touches; nothing if there are none. */
export function selectionOf(periods, { from, to }) {
  const [start, end] = [from && fullTimestamp(from), to && fullTimestamp(to)];
  const touched = (period) => (!start || period.to > start) && (!end || period.from < end);
  const first = start || end ? periods.findIndex(touched) : -1;
  return first < 0 ? undefined : { first, last: periods.findLastIndex(touched) };
}

/** The runs `{first, last, key}` of neighbours with the same key. */
export function runsOf(periods, keyOf) {
  const runs = [];
  periods.forEach((period, index) => {
    const key = keyOf(period, index);
    if (runs.at(-1)?.key === key) {
      runs.at(-1).last = index;
    } else {
      runs.push({ first: index, last: index, key });
    }
  });
  return runs;
}

export function describe(period) {
  const facts = [
    isHole(period) && 'a hole, with nothing built or streamed',
    isBuilt(period) && `${plural(period.batch_rows, 'row')} built`,
    period.stream_rows !== null && `${plural(period.stream_rows, 'row')} streamed`,
    period.shadowed_stream_rows > 0 && `${plural(period.shadowed_stream_rows, 'streamed row')} shadowed`,
    period.shadowed_builds > 0 && `${plural(period.shadowed_builds, 'earlier build')} shadowed`,
    period.merged && `merged into ${range(period.merged)}`,
    period.stale && 'stale, since it lacks a field of the cube',
    canRollBack(period) && `can be rolled back until ${utc(period.rollback_until)}`,
  ];
  return `${range(period)}: ${facts.filter(Boolean).join('; ')}`;
}
