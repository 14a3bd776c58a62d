import { describe, expect, test } from 'vitest';
import { inferTool } from '../../../electron/scanning/effects/infer-tool.ts';
import { toolFromRow } from './tool-rows.ts';

// Each row is "name | description | parameters".
const EXAMPLES = {
  read: `
    get_repo
    listRepos
    repos.list
    API-retrieve-a-shelf
    AcmeMailSearchThreads
    listfiles
    get_update_status
    list_delete_markers | Lists the delete markers of a bucket.
    list_issues_and_comments
    workflow_run_get
    merge_request_list | Lists open merge requests.
    commit_history | Shows who changed a file.
    commit_history | The commits of one branch, newest first.
    build_status | Status of the latest build.
    API-post-search | Acme | Search by title
    tide_forecast
    bus_arrivals | Next buses at a stop. | stop
    whois_domain | Registration details for a domain.
    is_prime | | n
    add | Add two numbers. | a:number b:number
    multiply | | a:number b:number
    ledger | Use this tool to look up a ledger entry.
    ledger | [Beta] A tool for retrieving ledger entries.
    ledger | Given an id, returns the entry.
    ledger | Accounting. Lists the entries of a month.
    run_search | Runs a full-text search. | query
    perform_lookup | Perform a reverse lookup.
    generate_pie_chart | Generate a pie chart.
    open_records | Open specific records by name and return their contents.
    load_guide | Load the style guide.
    export_table | Returns the table as CSV text.
    take_screenshot | Take a screenshot of the window.
    get_help | Explains how to create, update and delete pages.
    get_draft | Gets a draft. Then send it with send_draft.
    get_feed | Gets posts, updates and changes.
    list_events | Lists audit events. | action=create,delete
    search_tickets | Searches with JQL. | query
    search_docs | Searches the SQL manual. | query
    query_metrics | Execute a PromQL query. | query
    validate_sql | Checks the syntax of a statement. | sql
    get_country | Gets a country. | code
    evaluate | Evaluates an arithmetic expression. | expression
    get_password_policy
    format_date | Formats a date for a locale. | date locale
    sort_lines | Sorts lines of text and returns them. | text
    review_code | Reviews a snippet and suggests improvements. | code
    track_parcel | Track a parcel by its number. | number
    arena_maps | Arena map data.
    get_spread | Gets buy and sell prices.
    get_rules | Call this tool before you write any code.
    analyze_logs | Analyzes logs stored in a bucket.
    convert_to_markdown | | path
    dianying | 获取电影信息，包括发布、下载地址
    get_town | Goël et ses environs.
    pod_logs | Logs of one pod.
    tianqi | 根据城市名称查询天气
    dingdan | 获取用户创建的订单
    clima | Obtiene el clima de una ciudad.`,
  write: `
    create_repo
    repos.update
    AcmeMailSendMessage
    update_status | Returns the new status.
    mark_read
    save_search
    create_list
    list_add_item
    view_create
    search_and_replace
    get_or_create_user_note
    fetch_and_merge
    check_in
    post_status
    log_weight | Log a weight for today.
    comment_on_issue
    add | Add an item to the basket. | item
    add_numbers | Add two numbers to the blocklist. | a b
    get_message | Gets a message and marks it as read.
    get_folder | Gets a folder. Creates it if it is missing.
    get_next_job | Claims the next job in the queue.
    get_report | Gets a report. | output_path
    get_message | Gets a message. | mark_as_read:boolean
    convert_image | Converts an image. The result is saved to the pictures folder.
    resolve_incident
    run_workflow | Runs a stored workflow. | id
    remove_label
    remove_background | Removes the background of an image.
    clear_filters
    drag_and_drop
    page_drag | Drag and drop between two elements.
    tabs | List, open or close tabs. | action!=list,open,close
    fetch | Fetches a URL. | url method=GET,POST
    save_query | Saves a query for later. | name sql
    
    player | Tell the player to stop.
    take_screenshot | Takes a screenshot. | save_png:boolean
    search_and_book
    ask_human | Ask a person a question.
    simulate_click
    page_check | Check a checkbox.
    get_code | Generates a new pairing code.
    scan_start | Starts a scan.
    verify_email | Sends a verification code to an address.
    zhuangtai | 更新状态
    biji | 查询笔记并更新标题`,
  admin: `
    grant_access
    add_collaborator
    set_bucket_acl
    rotate_api_key
    generate_access_token
    reset_password
    AcmeBankTransferFunds
    refund_order
    place_order
    zhangdan | 支付账单`,
  destroy: `
    delete_repo
    deleteRepo
    repos.delete
    API-delete-a-shelf
    ACMEDeleteRepo
    DELETE_REPO
    deleteall
    delete_repo | Gets a repository. It is read-only.
    search_index_delete
    view_delete
    find_and_remove
    drop_table
    clear_history
    force_push
    delete_api_key
    tidy | Permanently deletes old files.
    get_secret_note | Reads a note, then deletes it.
    records | List, create, update, and delete records.
    records | Works with records. | action!=list,delete
    jilu | 查询、修改、删除记录
    wenjian | 删除指定文件`,
  execute: `
    run_command
    exec
    shell | | command
    bash
    pod_exec | | pod command
    start_process | Starts a process. | command
    executeScript
    run_python | | code
    page_evaluate | Evaluates an expression on the page. | expression
    query | Runs a read-only SQL query. | sql
    read_rows | Runs a SELECT on the SQLite file. | query
    get_data | Gets rows. | sql
    graphql | Sends a GraphQL document. | query
    feed | Sends input to a running process. | pid input
    query_execute
    db_query | Query the database. | query
    call_tool | Calls any tool by name. | name arguments
    zhongduan | 在终端执行一条命令`,
  unknown: `
    frobnicate
    acme | Acme's main entry point.
    acme | The widget. Returns its id.
    open_project
    convert_lead | Converts a lead to a customer. | lead_id
    verify_sender | Verifies a sender. | sender_id
    convert_to_pdf | | path
    report_spam | Report a message as spam. | message
    provide_feedback
    bulk_data | | operation
    sort_rows | Sorts the rows of a sheet. | sheet_id
    bump_version | Bumps the version.
    sandbox | Spin up a box to check a page.
    starter | Scaffolds a project from one of our templates. Check its progress with get_job.
    generate_video | Generates a video from a prompt.`,
};

describe.each(Object.entries(EXAMPLES))('%s', (effect, rows) => {
  test.each(rows.trim().split(/\n\s*/))('%s', (row) => {
    expect(inferTool(toolFromRow(row)).effect).toBe(effect);
  });
});
