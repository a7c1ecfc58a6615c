import type { ImportedTool } from './tool.js';

const NOTE = 'Its wildcard reaches';

/**
 * A variable that spans segments reaches every path below it. A tool that could so stand in for another, whose
 * rules it would escape, or for the whole service, is left for an operator to switch on.
 */
export function switchOffCatchAlls(
  tools: Pick<ImportedTool, 'operation' | 'notes' | 'enabled'>[],
  basePath: string,
  budget: { spend(work: number): void },
): void {
  const routes = tools.map((tool) => {
    const base = segmentsOf(tool.operation.basePath ?? basePath);
    return { tool, base, segments: [...base, ...segmentsOf(tool.operation.path)] };
  });
  for (const { tool, base, segments } of routes) {
    const start = segments.findIndex((segment) => segment.startsWith('{*'));
    if (start === -1 || tool.notes.some((note) => note.startsWith(NOTE))) continue;

    const prefix = segments.slice(0, start);
    budget.spend(routes.length * (start + 1));
    const covered = routes.find(
      (other) =>
        other.tool !== tool &&
        other.tool.operation.method === tool.operation.method &&
        prefix.every((segment, index) => mayEqual(segment, other.segments[index])),
    )?.tool.operation;
    if (!covered && !prefix.slice(base.length).every(isVariable)) continue;

    const reach = covered ? `${covered.method} ${covered.path} too` : 'every path of the service';
    tool.notes.push(`${NOTE} ${reach}, so it is switched off.`);
    tool.enabled = false;
  }
}

function segmentsOf(path: string): string[] {
  return path
    .replace(/[?#].*/s, '')
    .split('/')
    .filter(Boolean);
}

function mayEqual(segment: string, other: string | undefined): boolean {
  return other !== undefined && (segment === other || isVariable(segment) || isVariable(other));
}

function isVariable(segment: string): boolean {
  return segment.includes('{');
}
