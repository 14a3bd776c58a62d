/** How a hook's command line is written for a shell, and read back. */
export interface Shell {
  /** With `failure`, whatever goes wrong blocks the call. Without it, nothing does. */
  line(words: string[], failure: string | null): string;
  wordsOf(line: string): string[];
}

const PLAIN_WORD = /^[\w./-]+$/;

const POSIX: Shell = {
  line(words, failure) {
    const onFailure =
      failure === null ? 'exit 1' : `{ [ $? = 2 ] || echo ${posixWord(failure)} >&2; exit 2; }`;
    return `NODE_OPTIONS= ${words.map(posixWord).join(' ')} || ${onFailure}`;
  },
  wordsOf: (line) =>
    (line.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []).map((word) =>
      word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'),
    ),
};

function posixWord(word: string): string {
  if (PLAIN_WORD.test(word)) return word;
  // Gemini CLI fills in $NAME anywhere in its settings, so a quote must follow each dollar sign.
  return `'${word.replace(/['$]/g, (sign) => (sign === '$' ? "$''" : "'\\''"))}'`;
}

const POWERSHELL: Shell = {
  line(words, failure) {
    const onFailure =
      failure === null
        ? 'exit 1'
        : `if ($LASTEXITCODE -ne 2) { [Console]::Error.WriteLine(${powerShellWord(failure)}) }; exit 2`;
    const run = `& ${words.map(powerShellWord).join(' ')}`;
    return `Remove-Item Env:NODE_OPTIONS -ErrorAction Ignore; ${run} ; if ($LASTEXITCODE -ne 0) { ${onFailure} }`;
  },
  wordsOf: (line) =>
    (line.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? []).map((word) =>
      /^['"]/.test(word) ? word.slice(1, -1).replace(/(['‘’‚‛])\1/g, '$1') : word,
    ),
};

/** PowerShell takes typographic quotes for plain ones. */
function powerShellWord(word: string): string {
  return /^(?:--)?[a-z][a-z-]*$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

export function shellOf(platform: NodeJS.Platform): Shell {
  return platform === 'win32' ? POWERSHELL : POSIX;
}
