import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/example-plugin.ts';

export interface CodeBlock {
  /** The page, the last heading before the block, and its position among that heading's blocks of the same kind. */
  id: string;
  code: string;
}

const HEADING_OR_BLOCK = /^#+ (?<heading>.*)$|^(?<indent> *)```(?<language>\w*).*\n(?<code>[\s\S]*?)^ *```$/gm;

export const readPage = (page: string): string => readFileSync(join(ROOT, page), 'utf8');

/** Returns the fenced blocks of README.md and docs/*.md whose language matches `languagePattern`. */
function listCodeBlocks(languagePattern: RegExp): CodeBlock[] {
  return ['README.md', ...globSync('docs/*.md', { cwd: ROOT }).sort()].flatMap((page) => {
    const blocks: CodeBlock[] = [];
    let section = '';
    let position = 0;
    for (const { groups } of readPage(page).matchAll(HEADING_OR_BLOCK)) {
      const { heading, indent, language, code } = groups;
      if (heading) [section, position] = [heading, 0];
      else if (languagePattern.test(language)) {
        blocks.push({ id: `${page} ${section} ${++position}`, code: code.replace(new RegExp(`^${indent}`, 'gm'), '') });
      }
    }
    return blocks;
  });
}

export const SCRIPT_BLOCKS = listCodeBlocks(/^([cm]?[jt]sx?|javascript|typescript)$/);
export const YAML_BLOCKS = listCodeBlocks(/^ya?ml$/);

export const getScript = (id: string): string => SCRIPT_BLOCKS.find((block) => block.id === id).code;
