import { secretNamesOf } from '#shared/secret-names.ts';
import { Facts } from '../../../ui/facts.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SecretStatus } from '../../secrets/secret-status.tsx';
import type { FormProps } from '../forms/form-props.ts';
import { TextFindings } from '../text-findings.tsx';
import { ModuleDetails } from './module-details.tsx';

/** What a module's code defines, in place of the form. */
export function ModuleDefinition({ tool, problemAt }: FormProps) {
  const shown = (text: string) => text && <SafeText text={text} />;
  const problem = problemAt('name');
  return (
    <div className="flex flex-col gap-3 p-4">
      <Facts
        facts={{
          Name: shown(tool.name),
          Description: shown(tool.description),
          Category: shown(tool.category),
          Tags: shown(tool.tags.join(', ')),
        }}
      />
      {problem && <p className="text-xs text-danger">{problem}</p>}
      <TextFindings tool={tool} />
      {secretNamesOf(tool).map((name) => (
        <SecretStatus key={name} name={name} />
      ))}
      <ModuleDetails tool={tool} />
    </div>
  );
}
