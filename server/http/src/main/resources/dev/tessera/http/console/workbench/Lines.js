import { useTheme } from '../app/theme.js';
import { compact, count, digits } from '../ui/format.js';
import { h, useEffect, useMemo, useRef, useSize } from '../ui/view.js';

const { uPlot } = globalThis;
const MOST_LINES = 8;
const LEGEND_PIXELS = 56;

/** A line over time for each label. `time` and `value` are column indexes. */
export function Lines({ rows, time, value, labelOf }) {
  const box = useRef();
  const { width, height } = useSize(box);
  const theme = useTheme();
  const { times, lines, repeats } = useMemo(() => pivot(rows, time, value, labelOf), [rows, time, value]);

  useEffect(() => {
    const drawn = lines.slice(0, MOST_LINES);
    const data = drawn.map(({ points }) => times.map((at) => plotted(points.get(at))));
    const size = { width, height: Math.max(height - LEGEND_PIXELS, 0) };
    const plot = new uPlot(
      { ...size, ...optionsOf(drawn, times, box.current) },
      [times.map(seconds), ...data],
      box.current,
    );
    return () => plot.destroy();
  }, [lines, width, height, theme]);

  return [
    lines.length > MOST_LINES && h('p.muted', `The first ${MOST_LINES} of ${count(lines.length)} lines are drawn.`),
    repeats && h('p.muted', 'Some rows share a time and a label; only the last of them is drawn.'),
    h('div.lines', { ref: box }),
  ];
}

/** Wall-clock times are drawn as UTC, so that the browser's zone moves nothing. */
const seconds = (text) => Date.parse(text.includes(' ') ? `${text.replace(' ', 'T')}Z` : text) / 1000;

const plotted = (text) => (text != null && Number.isFinite(Number(text)) ? Number(text) : null);

function pivot(rows, time, value, labelOf) {
  const timed = rows.filter((row) => row[time] !== null);
  const lines = [...Map.groupBy(timed, labelOf)].map(([label, own]) => ({
    label,
    rows: own.length,
    points: new Map(own.map((row) => [row[time], row[value]])),
  }));
  const times = [...new Set(timed.map((row) => row[time]))].sort();
  return { times, lines, repeats: lines.some((line) => line.points.size < line.rows) };
}

function optionsOf(lines, times, host) {
  const colour = (name) => resolvedColour(host, name);
  const axis = { stroke: colour('muted'), font: `12px ${getComputedStyle(host).fontFamily}`, ticks: { show: false } };
  const series = ({ label, points }, index) => ({
    label,
    stroke: colour(`series-${index + 1}`),
    width: 2,
    value: (plot, number, line, at) => digits(points.get(times[at])),
  });
  return {
    tzDate: (at) => uPlot.tzDate(new Date(at * 1000), 'Etc/UTC'),
    scales: {
      y: { range: (plot, least, greatest) => uPlot.rangeNum(Math.min(least, 0), Math.max(greatest, 0), 0.1, true) },
    },
    series: [{ label: 'time', value: (plot, number, line, at) => times[at] ?? '–' }, ...lines.map(series)],
    axes: [
      { ...axis, grid: { show: false }, space: 90, values: (plot, ticks) => ticks.map(tickText) },
      { ...axis, grid: { stroke: colour('line'), width: 1 }, values: (plot, ticks) => ticks.map(compact) },
    ],
  };
}

function tickText(at) {
  const text = new Date(at * 1000).toISOString();
  return at % 86_400 === 0 ? text.slice(0, 10) : text.slice(11, 16);
}

/** A canvas knows neither CSS variables nor light-dark(), so an element works the colour out. */
function resolvedColour(host, name) {
  const probe = host.appendChild(document.createElement('i'));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
