/** What the demo's host tells the command. With `--json`, each is printed as a line. */
export type DemoEvent =
  | { event: 'scene'; id: string; title: string; happened: string[] }
  | { event: 'finished' }
  | { event: 'ready'; home: string; uiUrl: string }
  | { event: 'asking' }
  | { event: 'answered'; happened: string }
  | { event: 'failed'; message: string };
