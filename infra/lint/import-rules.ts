// The rules for imports. The layer order excludes cycles between projects, and `findCycles` those within a project.
import { posix } from 'node:path';

/** Source code may import only from later layers. The projects of one layer cannot import each other. */
const LAYERS = [
  ['e2e'],
  ['cli'],
  ['worker'],
  ['daemon', 'console'],
  ['sandbox'],
  ['runtime'],
  ['operations'],
  ['deletions'],
  ['polling', 'alerts', 'events', 'diagnostics'],
  ['ingest'],
  ['publish-store'],
  ['planning'],
  ['store'],
  ['publisher'],
  ['publication', 'plugins'],
  ['bluesky', 'discord', 'mastodon', 'x'],
  ['provider-sdk'],
  ['post'],
  ['media'],
  ['queue'],
  ['telegram'],
  ['http'],
  ['config'],
  ['base'],
];

const ALIAS_PREFIX = '@tgmirror/';
const QUEUE_PACKAGE_PATTERN = /^(bullmq|ioredis)(\/|$)/;

export interface Import {
  /** The importing file, relative to the workspace root. */
  file: string;
  specifier: string;
}

export interface Project {
  name: string;
  /** Relative to the workspace root. */
  directory: string;
  /** The names of the projects that `src` imports, from project.json. */
  allowedImports: string[];
  imports: Import[];
}

export interface Violation {
  rule:
    | 'unknown-layer'
    | 'layer-order'
    | 'unused-entry'
    | 'unlisted-import'
    | 'relative-import'
    | 'queue-package'
    | 'cycle';
  file: string;
  message: string;
}

export function findViolations(project: Project): Violation[] {
  return [
    ...checkAllowedImports(project),
    ...project.imports.flatMap((entry) => checkImport(project, entry) ?? []),
    ...findCycles(project),
  ];
}

const getLayerIndex = (projectName: string): number => LAYERS.findIndex((layer) => layer.includes(projectName));

/** Tests may import any project, such as the sandbox or the real implementation of an interface, and BullMQ. */
const isSourceFile = (project: Project, file: string): boolean => file.startsWith(`${project.directory}/src/`);

const resolveRelativeImport = ({ file, specifier }: Import): string => posix.join(posix.dirname(file), specifier);

function checkAllowedImports(project: Project): Violation[] {
  const file = `${project.directory}/project.json`;
  const layerIndex = getLayerIndex(project.name);
  if (layerIndex < 0) {
    return [{ rule: 'unknown-layer', file, message: `add ${project.name} to LAYERS in infra/lint/import-rules.ts` }];
  }
  const sourceImports = project.imports.filter((entry) => isSourceFile(project, entry.file));
  return project.allowedImports.flatMap((name): Violation | [] => {
    if (getLayerIndex(name) <= layerIndex) {
      return { rule: 'layer-order', file, message: `allowedImports has ${name}, which is not below ${project.name}` };
    }
    if (sourceImports.some(({ specifier }) => specifier === ALIAS_PREFIX + name)) return [];
    return { rule: 'unused-entry', file, message: `allowedImports has ${name}, which src does not import; remove it` };
  });
}

/** `@tgmirror/queue/producer` is a second entry point of `queue`. A `testing` entry point is never allowed in `src`. */
const getProjectName = (specifier: string): string =>
  specifier.slice(ALIAS_PREFIX.length).replace(/\/(?!testing$).*/, '');

function checkImport(project: Project, { file, specifier }: Import): Violation | undefined {
  if (specifier.startsWith('.')) {
    if (resolveRelativeImport({ file, specifier }).startsWith(`${project.directory}/`)) return undefined;
    return {
      rule: 'relative-import',
      file,
      message: `${specifier} is outside the project; import ${ALIAS_PREFIX}NAME`,
    };
  }
  if (!isSourceFile(project, file)) return undefined;
  if (QUEUE_PACKAGE_PATTERN.test(specifier) && project.name !== 'queue') {
    return { rule: 'queue-package', file, message: `only libs/queue may import ${specifier}` };
  }
  if (specifier.startsWith(ALIAS_PREFIX) && !project.allowedImports.includes(getProjectName(specifier))) {
    const message = `${specifier} is not in allowedImports of ${project.directory}/project.json`;
    return { rule: 'unlisted-import', file, message };
  }
  return undefined;
}

/** Reports one cycle for each back edge of a depth-first search. */
function findCycles({ imports }: Project): Violation[] {
  const importsByFile = Map.groupBy(
    imports.filter(({ specifier }) => specifier.startsWith('.')),
    ({ file }) => file,
  );
  const visitedFiles = new Set<string>();

  function visitFile(file: string, ancestors: string[]): Violation[] {
    if (ancestors.includes(file)) {
      const cycle = [...ancestors.slice(ancestors.indexOf(file)), file].map((path) => posix.basename(path));
      return [{ rule: 'cycle', file, message: `import cycle: ${cycle.join(' → ')}` }];
    }
    if (visitedFiles.has(file)) return [];
    visitedFiles.add(file);
    const targets = new Set(importsByFile.get(file)?.map(resolveRelativeImport));
    return [...targets].flatMap((target) => visitFile(target, [...ancestors, file]));
  }

  return [...importsByFile.keys()].flatMap((file) => visitFile(file, []));
}
