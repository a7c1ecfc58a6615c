const RELATIVE = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const DATE_AND_CLOCK = new Intl.DateTimeFormat('en', {
  dateStyle: 'medium',
  timeStyle: 'medium',
  hourCycle: 'h23',
});
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function compact(count: number): string {
  return COMPACT.format(count);
}

export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return '–';
  const [size, unit] =
    milliseconds < 999.5 ? [1, 'ms'] : milliseconds < 120_000 ? [1000, 's'] : [60_000, 'min'];
  return `${Number((milliseconds / size).toPrecision(3))} ${unit}`;
}

/** In the largest unit that gives it exactly. */
export function period(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds % length === 0) ?? ['second', 1];
  return counted(seconds / size, unit);
}

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!unit) return seconds > 5 ? 'within a minute' : 'just now';
  return RELATIVE.format(Math.round(seconds / size), unit);
}

export function fullTime(time: string): string {
  return DATE_AND_CLOCK.format(new Date(time));
}

/** With its date, unless that is today. */
export function shortTime(time: string): string {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return CLOCK.format(date);
  return `${date.toLocaleDateString('en', { month: 'short', day: 'numeric' })}, ${CLOCK.format(date)}`;
}

/** As a `datetime-local` input holds it. */
export function toLocalInput(time: string | null | undefined): string {
  const date = new Date(time ?? '');
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function fromLocalInput(text: string): string | null {
  return new Date(text).toJSON();
}
