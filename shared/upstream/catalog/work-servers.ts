import { remoteLaunch, reviewed, type CatalogEntry } from './catalog-entry.ts';

export const WORK_SERVERS: CatalogEntry[] = [
  {
    name: 'github',
    title: 'GitHub',
    description: 'Repositories, issues and pull requests.',
    maker: 'GitHub',
    docsUrl: 'https://github.com/github/github-mcp-server',
    launch: remoteLaunch('https://api.githubcopilot.com/mcp/', [
      { name: 'Authorization', value: 'Bearer {{token}}', secret: true },
    ]),
    inputs: [
      {
        key: 'token',
        label: 'Personal access token',
        kind: 'secret',
        help: 'Limit it to the repositories that agents need.',
      },
    ],
    perAgent: false,
    tools: {
      ...reviewed(
        'read',
        ['untrusted'],
        `get_commit get_file_contents get_label get_latest_release get_release_by_tag get_tag list_branches
        list_commits list_issue_types list_issues list_pull_requests list_releases list_tags pull_request_read
        search_code search_issues search_pull_requests search_repositories search_users`,
      ),
      // The repository may be public, or someone else's.
      ...reviewed(
        'write',
        ['untrusted', 'outbound'],
        `add_comment_to_pending_review add_issue_comment create_branch create_or_update_file create_pull_request
        create_repository fork_repository issue_write pull_request_review_write push_files
        request_copilot_review sub_issue_write update_pull_request update_pull_request_branch`,
      ),
      ...reviewed('destroy', ['untrusted', 'outbound'], 'delete_file label_write merge_pull_request'),
    },
  },
  {
    name: 'sentry',
    title: 'Sentry',
    description: 'Errors, traces and releases. You sign in with your browser.',
    maker: 'Sentry',
    docsUrl: 'https://github.com/getsentry/sentry-mcp',
    launch: remoteLaunch('https://mcp.sentry.dev/mcp'),
    inputs: [],
    perAgent: false,
    tools: {
      // Anyone who can cause an error can write its text. The URL of `get_sentry_resource` is parsed, not contacted.
      ...reviewed(
        'read',
        ['untrusted'],
        'find_organizations find_projects get_sentry_resource search_events search_issues search_sentry_tools',
      ),
      ...reviewed('write', ['untrusted'], 'analyze_issue_with_seer update_issue'),
      // It calls any other Sentry tool by name, those that delete included.
      ...reviewed('execute', ['untrusted', 'outbound'], 'execute_sentry_tool'),
    },
  },
  {
    name: 'linear',
    title: 'Linear',
    description: 'Issues, projects and comments. You sign in with your browser.',
    maker: 'Linear',
    docsUrl: 'https://github.com/linear/cursor-plugin',
    launch: remoteLaunch('https://mcp.linear.app/mcp'),
    inputs: [],
    perAgent: false,
    tools: {},
  },
  {
    name: 'notion',
    title: 'Notion',
    description: 'Search, read and edit pages and databases. You sign in with your browser.',
    maker: 'Notion',
    docsUrl: 'https://developers.notion.com/docs/mcp',
    launch: remoteLaunch('https://mcp.notion.com/mcp'),
    inputs: [],
    perAgent: false,
    tools: {},
  },
];
