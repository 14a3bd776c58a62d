import type { Command } from 'commander';
import type { DemoEvent } from '../../app/demo/events.ts';
import { runDemo } from '../../app/demo/launch.ts';
import { messageOf } from '../../base/user-error.ts';
import { fail, type Output } from '../common/output.ts';
import { browserPresenter } from './serve.ts';

const INTRODUCTION = [
  'A scripted client and a misbehaving server meet the real gate, in a temporary data folder.',
  'There is no model and no network, and nothing of yours is read or changed.',
];

export function addDemoCommand(program: Command, output: Output): void {
  program
    .command('demo')
    .description('watch each guard work on real calls, in a temporary data folder')
    .option('--unattended', 'open no window, and exit after the last step; exits 1 if a guard did not hold')
    .action(async ({ unattended = false }: { unattended?: boolean }) => {
      output.printForPeople(INTRODUCTION);
      let steps = 0;
      let finished = false;
      const status = await runDemo(!unattended, (event) => {
        if (event.event === 'failed') return fail(event.message);
        if (event.event === 'scene') steps++;
        if (event.event === 'ready') open(event.uiUrl, output);
        if (event.event === 'finished') finished = true;
        output.print(event, narrate(event, steps));
      });
      // A script must not take an interrupted demo for one in which every guard held.
      if (process.exitCode !== 1 && unattended && !finished)
        fail('The demo was stopped before its last step.');
      else if (process.exitCode !== 1 && status !== 0 && status !== null)
        fail(`The demo's host ended with status ${status}.`);
      output.printForPeople(['', 'The temporary data folder is removed. "gatehouse" opens your own.']);
    });
}

function narrate(event: Exclude<DemoEvent, { event: 'failed' }>, step: number): string[] {
  switch (event.event) {
    case 'scene':
      return ['', `${step}. ${event.title}`, ...event.happened.flatMap(indent)];
    case 'finished':
      return ['', 'Every guard held.'];
    case 'ready':
      return [
        '',
        `Window (one use)   ${event.uiUrl}`,
        'Safety counts these calls, and Changes shows the undo. Ctrl-C ends the demo.',
      ];
    case 'asking':
      return ['', 'Your turn: assistant wants to save another note. Approve or deny it in the window.'];
    case 'answered':
      return indent(event.happened);
  }
}

function indent(sentence: string): string[] {
  return (sentence.match(/\S.{0,95}(?=\s|$)|\S+/g) ?? []).map((line) => `   ${line}`);
}

function open(link: string, output: Output): void {
  browserPresenter()
    .openUrl(link)
    .catch((error: unknown) => output.aside([`${messageOf(error)} Open the link yourself.`]));
}
