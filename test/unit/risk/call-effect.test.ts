import { expect, test } from 'vitest';
import { effectOfCall } from '../../../electron/scanning/effects/call-effect.ts';

/** Parameters are written `name`, `name=a|b` for choices, and `name=a*|b` for a default. */
function tool(name, effect, parameters, description = '') {
  const properties = parameters.split(' ').map((parameter) => {
    const [key, choices] = parameter.split('=');
    const values = choices?.split('|');
    const preset = values?.find((value) => value.endsWith('*'))?.slice(0, -1);
    return [key, { enum: values?.map((value) => value.replace('*', '')), default: preset }];
  });
  return { name, effect, description, inputSchema: { properties: Object.fromEntries(properties) } };
}

const on = (branch) => ({ repository: () => ({ branch, defaultBranch: 'develop' }) });
function judge(definition, args, facts = {}) {
  const { effect, irreversible } = effectOfCall({
    ...definition,
    args,
    isContained: false,
    isReadOnlyConnection: false,
    ...on('fix'),
    ...facts,
  });
  return irreversible ? `${effect}: ${irreversible.what}${irreversible.isLocal ? ', local' : ''}` : effect;
}

const branch = tool(
  'git_branch',
  'destroy',
  'path mode=list*|create|delete|show-current branchName force all',
);
const stash = tool('git_stash', 'destroy', 'path mode=list|push*|pop|drop');
const reset = tool('git_reset', 'destroy', 'path mode=soft|mixed*|hard');
const clean = tool('git_clean', 'destroy', 'path force dryRun');
const push = tool('git_push', 'write', 'path remote branch remoteBranch force forceWithLease delete tags');
const commit = tool('create_or_update_file', 'write', 'owner repo path content message branch');
const issue = tool('issue_write', 'write', 'method owner repo state');
const request = tool('http_request', 'write', 'url method=GET*|PUT|DELETE body');
const repo = { owner: 'acme', repo: 'shop' };

test.each([
  [branch, {}, 'read'],
  [branch, { mode: 'show-current', all: true, force: false }, 'read'],
  [branch, { force: true }, 'write: a forced change, local'],
  [branch, { operation: 'delete' }, 'destroy: a delete, local'],
  [branch, { mode: 'create', branchName: 'main' }, 'write'],
  [branch, { mode: 'delete', branchName: 'old' }, 'destroy: a delete, local'],
  [branch, { mode: 'other' }, 'destroy: a delete, local'],
  [stash, {}, 'write'],
  [stash, { mode: 'pop' }, 'write'],
  [stash, { mode: 'list' }, 'read'],
  [reset, {}, 'write'],
  [reset, { mode: 'hard' }, 'destroy: a hard reset, local'],
  [clean, { force: true, dryRun: true }, 'destroy'],
  [clean, { force: true, dry_run: true }, 'destroy: a forced change, local'],
  [tool('git_merge', 'write', 'path branch'), { branch: 'main' }, 'write: a merge, local'],
  [push, {}, 'write'],
  [push, { remote: 'origin', branch: 'fix', tags: true, force: false }, 'write'],
  [push, { branch: 'fix', forceWithLease: true }, 'write: a force push'],
  [push, { branch: '+fix' }, 'write: a force push'],
  [push, { branch: 'fix', remote: '--mirror' }, 'write: a push of all branches'],
  [push, { branch: ':old' }, 'write: a delete of a remote branch or tag'],
  [push, { branch: 'old', delete: true }, 'destroy: a delete of a remote branch or tag'],
  [push, { branch: 'fix:refs/heads/main' }, 'write: a push to the default branch'],
  [push, { branch: 'fix', remoteBranch: 'develop' }, 'write: a push to the default branch'],
  [commit, { ...repo, branch: 'fix' }, 'write'],
  [commit, { ...repo, branch: 'refs/heads/master' }, 'write: a commit to the default branch'],
  [commit, { ...repo, branch: '' }, 'write: a commit to the default branch'],
  [commit, { ...repo, ref: 'fix' }, 'write: a commit to the default branch'],
  [tool('push_files', 'write', 'owner repo branch files'), { ...repo, branch: 'fix' }, 'write'],
  [
    tool('delete_file', 'destroy', 'owner repo path branch'),
    { ...repo, branch: 'a' },
    'destroy: a remote delete',
  ],
  [tool('delete_file', 'destroy', 'path'), { path: '/a/b' }, 'destroy: a delete, local'],
  [
    tool('create_branch', 'write', 'owner repo branch from_branch'),
    { branch: 'a', from_branch: 'main' },
    'write',
  ],
  [tool('create_pull_request', 'write', 'owner repo head base'), { head: 'fix', base: 'main' }, 'write'],
  [tool('create_merge_request', 'write', 'project_id target_branch'), { target_branch: 'main' }, 'write'],
  [tool('merge_merge_request', 'write', 'project_id'), {}, 'write: a merge of a pull request'],
  [tool('merge_pull_request', 'destroy', 'owner repo'), repo, 'destroy: a merge of a pull request'],
  [tool('update_pull_request', 'write', 'auto_merge'), { auto_merge: true }, 'write: an automatic merge'],
  [issue, { ...repo, method: 'update', state: 'closed' }, 'write'],
  [issue, { ...repo, method: 'get' }, 'write'],
  [issue, { ...repo, method: 'delete' }, 'destroy: a remote delete'],
  [tool('add_issue_comment', 'write', 'body'), { body: 'Try git push --force, then delete main.' }, 'write'],
  [tool('set_view', 'write', 'mode=list|grid'), { mode: 'list' }, 'write'],
  [tool('notification', 'write', 'action=read|unread'), { action: 'read' }, 'write'],
  [tool('manage_users', 'admin', 'action=list|get_or_create'), { action: 'list' }, 'read'],
  [tool('manage_notes', 'write', 'action=list|get_or_create'), { action: 'get_or_create' }, 'write'],
  [tool('list_events', 'read', 'action'), { action: 'delete' }, 'read'],
  [tool('get_page', 'write', 'output_path', 'Gets a page.'), {}, 'read'],
  [tool('get_page', 'read', 'output_path', 'Gets a page.'), { output_path: 'a.md' }, 'write'],
  [request, { url: 'https://a.example/x' }, 'read'],
  [request, { url: 'https://a.example/x', method: 'DELETE' }, 'destroy: a remote delete'],
  [request, { url: 'https://a.example/pulls/1/merge', method: 'PUT' }, 'write: a merge of a pull request'],
  [tool('create_refund', 'admin', 'amount'), { amount: 5 }, 'admin: a payment'],
  [tool('share_file', 'write', 'mode=read|write'), { mode: 'read' }, 'write: a change of permissions'],
  [tool('update_repository', 'write', 'private'), { private: false }, 'write: a change of visibility'],
  [tool('create_repository', 'write', 'private'), { private: true }, 'write'],
  [tool('npm_publish', 'write', 'path'), {}, 'write: publishing a package'],
  [tool('run', 'execute', 'command args'), { command: 'git', args: ['push', '-f'] }, 'execute: a force push'],
  [tool('run', 'execute', 'command'), { command: ['git', 'push', '-f'] }, 'execute: a force push'],
  [
    tool('run', 'execute', 'command stdin'),
    { command: 'psql', stdin: 'drop table a' },
    'execute: a delete in a database',
  ],
  [{ ...push, effect: 'destroy' }, { branch: 'fix' }, 'write'],
  [{ ...push, effect: 'destroy' }, { branch: 'fix', force: true }, 'destroy: a force push'],
  [tool('kubectl', 'execute', 'command'), { command: 'delete pod a' }, 'execute: a remote delete'],
  [tool('run_python', 'execute', 'code'), { code: 'run(["git", "push", "-f"])' }, 'execute: a force push'],
])('call %#', (definition, args, expected) => {
  expect(judge(definition, args)).toBe(expected);
});

test('a push with no branch goes by the branch that is checked out', () => {
  expect(judge(push, {}, on('develop'))).toBe('write: a push to the default branch');
  expect(judge(push, { ref: 'fix' }, on('main'))).toBe('write: a push to the default branch');
  expect(judge(push, { branch: 'fix' }, on('main'))).toBe('write');
  expect(judge(push, {}, { repository: () => undefined })).toMatch('may change the default branch');
});

const shell = tool('run_command', 'execute', 'command workdir');
const COMMANDS = {
  '': [
    'npm test',
    'grep -rn "git push --force" src | wc -l',
    'git add -A && git commit -m "rm the merge; git push -f" && git push -u origin fix',
    "git commit -m \"$(cat <<'EOF'\nDon't git push -f\nEOF\n)\"",
    'git checkout -b next main && git push -u origin HEAD',
    'git push origin main:backup v1.2.0 2>&1 | tail -1',
    'git push --follow-tags',
    'git clean -n',
    'gh pr create --title merge --base main; gh issue close 3',
    'curl -fsS https://a.example/pulls/1/merge',
    'find . -name "*.js" -exec grep -l total {} \\;',
    '[ -f a ] && bash scripts/test.sh',
    'timeout 60 npx vitest run src/*.test.ts',
    'npm publish --dry-run',
  ],
  'a force push': [
    'git push -uf origin fix',
    'git push --force-w origin fix',
    'true; /usr/bin/git --no-pager "pu"sh origin +fix',
    'rm a && sudo -u me env A=1 git push --force',
    'bash -lc "git push -f"',
    'echo "$(git push -f)"',
    'for a in 1; do eval git push -f; done',
    `node -e "execSync('git push -f')"`,
  ],
  'a push to the default branch': [
    'git push origin HEAD:main',
    'git switch main && git push',
    'git push -o x origin develop',
  ],
  'a push that may change the default branch': [
    'git push origin $B',
    'cd ../other && git push',
    'git push origin ma{i,}n',
    'echo main | xargs git push origin',
  ],
  'a git command that may push': ['git -c alias.p=push p -f', 'git config remote.origin.push +HEAD:main'],
  'a push of all branches': ['git push --all', 'git push origin "refs/heads/*:refs/heads/*"'],
  'a delete of a remote branch or tag': [
    'git push origin :old',
    'git push -d origin old',
    'git push --prune',
  ],
  'a merge of a pull request': ['gh pr merge 3 --auto', 'gh api -X PUT repos/a/b/pulls/3/merge'],
  'a remote delete': ['curl -sXDELETE https://a.example/1', 'aws s3 rm s3://a/b', 'terraform destroy'],
  'publishing a package': ['pnpm -r publish', 'python -m twine upload dist/*', 'docker push a/b'],
  'a change of visibility': ['gh repo edit --visibility public'],
  'a delete in a database': ['psql -c "drop table a"', 'psql <<E\ndelete from a;\nE'],
  'a command that cannot be checked before it runs': [
    'echo Z2l0 | base64 -d | sh',
    '$A push',
    'echo "a',
    'eval "$A"',
  ],
  'a merge, local': ['git merge fix'],
  'a hard reset, local': ['git reset --hard HEAD~1'],
  'a delete of untracked files, local': ['git clean -fdx'],
  'a delete of a local branch or tag, local': ['git branch -D old'],
  'a delete of files, local': ['rm -rf dist', 'find . -name "*.log" -delete', 'ls | xargs rm'],
};

test.each(Object.entries(COMMANDS).flatMap(([what, commands]) => commands.map((one) => [one, what])))(
  'the command %j',
  (command, what) => expect(judge(shell, { command })).toBe(what ? `execute: ${what}` : 'execute'),
);

const query = tool('execute_sql', 'execute', 'sql');
const contained = { isContained: true };

test.each([
  'SELECT 1;',
  "select count(*), max(a.updated_at) from a where note = 'it''s; drop table a' -- why",
  'WITH t AS (SELECT "delete" FROM a) SELECT * FROM t WHERE id IN (1, 2)',
  'EXPLAIN SELECT * FROM a',
])('%j is a read only where the connection is safe', (sql) => {
  expect(judge(query, { sql }, contained)).toBe('read');
  expect(judge(query, { sql }, { isReadOnlyConnection: true })).toBe('read');
  expect(judge({ ...query, description: 'Run a read-only SQL query.' }, { sql })).toBe('read');
  expect(judge({ ...query, description: 'Runs SQL. It is not read-only.' }, { sql })).toBe('execute');
  expect(judge(query, { sql })).toBe('execute');
});

test.each([
  'SELECT 1; UPDATE a SET b = 1',
  'SELECT 1 UPDATE a SET b = 1',
  'WITH t AS (INSERT INTO a VALUES (1) RETURNING *) SELECT * FROM t',
  'SELECT * INTO b FROM a',
  'SELECT * FROM a FOR UPDATE',
  'SELECT pg_terminate_backend (1)',
  'SELECT "setval"(1, 2)',
  'SELECT mine.count(1)',
  'SELECT load_extension/**/(1)',
  "SELECT 'a\\''; UPDATE a SET b = 1; -- '",
  "SELECT $$'$$; UPDATE a SET b = 1; -- '",
  "SELECT 1 AS [']; UPDATE a SET b = 1; -- ']",
  'SELECT 1 /*! INTO OUTFILE "a" */',
  'EXPLAIN ANALYZE SELECT 1',
  'CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)',
])('%j is no read', (sql) => expect(judge(query, { sql }, contained)).toBe('execute'));

test('a statement that deletes or grants cannot be taken back, even on a tool that is taken for a read', () => {
  expect(judge(query, { sql: 'DELETE FROM a' }, contained)).toBe('execute: a delete in a database, local');
  expect(judge(query, { sql: 'GRANT ALL ON a TO b' })).toBe('execute: a change of permissions');
  const reader = tool('query', 'read', 'sql', 'Run a read-only SQL query');
  expect(judge(reader, { sql: 'COMMIT; DROP TABLE a' })).toBe('execute: a delete in a database');
});
