import type { ChangedFile, ChangeView } from '#shared/change-views.ts';

export function isUndo({ callId }: ChangeView): boolean {
  return callId === null;
}

export function canUndo(files: ChangedFile[]): boolean {
  return files.some(({ isUndone }) => !isUndone);
}

export function nameOf(path: string): string {
  return path.replace(/^.*[/\\]/s, '');
}

/** Relative to its folder, whose name stays where there are several. */
export function shortPathOf(path: string, folders: string[]): string {
  const folder = folders.find((each) => path.startsWith(each) && /[/\\]/.test(path.charAt(each.length)));
  if (folder === undefined) return path;
  const rest = path.slice(folder.length);
  return folders.length > 1 ? nameOf(folder) + rest : rest.slice(1);
}
