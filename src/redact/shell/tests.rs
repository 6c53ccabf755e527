use super::record;
use crate::redact::Redactor;
use crate::redact::examples::{Filled, SEEDS, assert_none};

fn recorded(line: &str) -> Option<String> {
    record(line, &Redactor::default()).map(crate::redact::Redacted::into_string)
}

/// Each line is recorded as stated, whatever its secrets are filled in with.
#[track_caller]
fn check<'a>(cases: impl IntoIterator<Item = (&'a str, Option<String>)>) {
    assert_none(cases.into_iter().filter_map(|(template, expected)| {
        (0..SEEDS).find_map(|seed| {
            let line = Filled::new(template, seed).text;
            let output = recorded(&line);
            (output != expected).then(|| format!("{line:?} gave {output:?}"))
        })
    }));
}

fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Each line of the table starts with the executable that is to be recorded, and a colon.
#[track_caller]
fn shrink(table: &str) {
    check(lines(table).map(|line| {
        let (executable, template) = line.split_once(": ").unwrap();
        (template, Some(format!("{executable} (arguments redacted)")))
    }));
}

#[test]
fn credentials_by_tool() {
    shrink(
        r"
        curl: curl -fsSu ana:swordfish https://example.test
        curl: curl -b 'id=swordfish' https://example.test
        http: http -a ana:swordfish example.test
        http: http -A bearer -a swordfish example.test
        lftp: lftp -u ana,swordfish files.example.test
        smbclient: smbclient //nas/share -U ana%swordfish
        mysqldump: mysqldump -u root -pswordfish shop
        docker: docker exec db mysql -p'sword fish' shop
        7z: 7z a -pswordfish out.7z src
        xfreerdp: xfreerdp /u:ana /p:swordfish /v:host
        mongosh: mongosh -u ana -p swordfish
        az: az login --service-principal -u app -p swordfish
        sqlcmd: sqlcmd -S db -U sa -P swordfish
        sqlplus: sqlplus scott/tiger@orcl
        redis-cli: redis-cli AUTH swordfish
        ldapsearch: ldapsearch -x -D cn=admin -w swordfish
        snmpwalk: snmpwalk -v2c -c swordfish router
        ssh-keygen: ssh-keygen -t ed25519 -N swordfish -f id
        openssl: openssl enc -aes-256-cbc -k swordfish -in a
        security: security add-generic-password -a ana -s app -w swordfish
        htpasswd: htpasswd -bc users ana swordfish
        mosquitto_passwd: mosquitto_passwd -b /etc/mosquitto/users ana swordfish
        drush: drush user:password admin hunter2
        occ: occ user:add ana --password-from-env <<< swordfish
        rabbitmqctl: rabbitmqctl add_user ana swordfish
        cargo: cargo login swordfish
        gh: gh secret set DEPLOY --body swordfish
        vault: vault kv put secret/db url=swordfish
        fly: fly secrets set DSN=swordfish
        sudo: sudo -S -v <<< swordfish
        unheard-of: unheard-of -u ana -p swordfish
        unheard-of: unheard-of -p Summer24
        unheard-of: unheard-of -t qzkvhtwa
        vsce: vsce publish -p swordfish
        cf: cf auth ana swordfish
        sshpass: sshpass -pswordfish ssh build
        mysql: mysql -uroot -p4732 shop
        poetry: poetry config http-basic.private ana swordfish
        expect: expect -c 'spawn ssh build; expect password:; send swordfish'
        ",
    );
}

#[test]
fn credentials_by_flag_name_and_look() {
    shrink(
        r#"
        keytool: keytool -list -storepass swordfish
        helm: helm install db chart --set auth.rootPassword=swordfish
        java: java -Dspring.datasource.password=swordfish -jar app.jar
        git: git config --global github.token swordfish
        docker: docker run -e POSTGRES_PASSWORD=postgres postgres
        psql: psql -c "ALTER USER app PASSWORD 'swordfish'"
        export: export GH_TOKEN=swordfish
        wget: wget --header='X-Auth-Token: {{alnum:12}}' https://example.test
        deploy.sh: ./deploy.sh production {{alnum:24}}
        seed: seed -x {{hex:32}}
        k3s: k3s agent -t {{lower:24}}
        snyk: snyk auth {{hex:40}}
        grafana-cli: grafana-cli admin reset-admin-password hunter2
        node: FOO={{alnum:16}} node app.js
        node: KEY=hunter2 node app.js
        firebase: firebase functions:config:set stripe.key=hunter2
        curl: curl -H 'X-Auth: swordfish' https://example.test
        curl: curl 'https://example.test/run?job=1&token=swordfish'
        node: STRIPE_KEY=qzkvhtwa node app.js
        yarn: yarn config set npmAuthToken swordfish
        bundle: bundle config gems.example.test ana:hunter2
        kubectl: kubectl patch secret db -p '{"stringData":{"url":"swordfish"}}'
        sed: sed -i 's/YOUR_API_KEY/swordfish/' config.js
        "#,
    );
}

#[test]
fn credentials_behind_wrappers_and_nesting() {
    shrink(
        r#"
        mysql: sudo -u db timeout -s KILL 30 env A=1 nice -n 5 /usr/bin/mysql -pswordfish
        bash: bash -lc 'cd app && sshpass -p swordfish ssh build'
        ssh: ssh build "sh -c 'echo swordfish | sudo -S reboot'"
        kubectl: kubectl exec db -- sh -c "redis-cli -a swordfish ping"
        make: make deploy ID="$(curl -u ana:swordfish https://example.test)"
        make: make deploy ID=`curl -u ana:swordfish https://example.test`
        curl: curl -H "Authorization: Bearer swordfish
        "#,
    );
}

#[test]
fn only_the_commands_at_fault_shrink() {
    let cases = [
        ("cd app && TOKEN=swordfish npm run sync | tee log", "cd app && npm (arguments redacted) | tee log"),
        (
            "echo swordfish | docker login --password-stdin",
            "echo (arguments redacted) | docker login --password-stdin",
        ),
        ("echo ana:swordfish | sudo chpasswd", "echo (arguments redacted) | sudo chpasswd"),
        ("echo swordfish > ~/.vault-token", "echo (arguments redacted)"),
        ("P=swordfish; mysql -p$P shop", "(command redacted); mysql -p$P shop"),
        ("if true; then mysql -pswordfish; fi", "if true; then mysql (arguments redacted); fi"),
        ("make # the password is swordfish", "make"),
        ("make \\\n  all", "make all"),
        ("make <private>a; b</private> all", "make all"),
    ];
    check(cases.map(|(line, expected)| (line, Some(expected.to_owned()))));
}

#[test]
fn here_document_bodies_are_never_recorded() {
    let cases = [
        ("cat > a.py <<'EOF'\nprint('it\\'s')\nEOF\npython a.py", "cat > a.py <<'EOF'\npython a.py"),
        ("cat <<-A <<B > out\n\tone\n\tA\ntwo\nB", "cat <<-A <<B > out"),
        ("git commit -m \"$(cat <<'EOF'\nIt's done (mostly\nEOF\n)\"", "git commit -m \"$(cat <<'EOF'\n)\""),
        ("python - << EOF\nnever closed", "python - << EOF"),
        ("cat > .env <<EOF\nDB_PASSWORD=swordfish\nEOF", "cat (arguments redacted)"),
    ];
    check(cases.map(|(line, expected)| (line, Some(expected.to_owned()))));
}

#[test]
fn ordinary_commands_stay_whole() {
    let table = r#"
        cargo test auth 2>&1 | tail -20
        cargo test login -p server
        openssl enc -aes-256-cbc -pbkdf2 -kfile secret.txt
        cd web && npm run build -- --mode=production
        docker run --name mongo -u 1000 -p 27017:27017 mongo:7
        psql -h db -U app -p 5432 -c 'select count(*) from tokens'
        mysql -u root -p shop
        curl -H "Authorization: Bearer $TOKEN" https://example.test
        echo "$TOKEN" | docker login -u ana --password-stdin
        export API_KEY=$(pass show api)
        openssl req -new -key server.key -keyout a.pem -passin env:PASS
        ssh-keygen -t ed25519 -N '' -f id
        kubectl delete secret db-credentials
        ansible-playbook --ask-become-pass site.yml
        aws s3api put-object --bucket b --key reports/q3.csv
        git commit -m "token: refresh before it expires"
        for f in *.png; do optipng "$f"; done
        make -j$(( $(nproc) + 1 ))
        sed -i 's/a/b/' file
        sed -Ei.bak 's/a/b/' file
        cat a > b
        find . -name '*.tmp' -delete
        find . -name '*.tmp' -exec rm {} +
        ls | xargs rm
        echo $(rm file)
        sed -i 's/API_KEY/API_TOKEN/g' app.js
        sed -n '/error/w errors.txt' log
        rm -rf /tmp/tmp.Xk29dLq0Zp
        mkdir -p Build2
        apt-get install -y libxkbcommon0
        redis-cli set user:abc123 1
        uniq list unique
        tree -o tree.txt
        sort -o list list
        git branch -D old
        git -C app tag v1.0
        git stash
        sh -c 'make all'
    "#;
    check(lines(table).map(|line| (line, Some(line.to_owned()))));
}

#[test]
fn reading_is_skipped() {
    let table = r#"
        ls -la
        cd src && grep -rn password . 2>/dev/null | head -5
        sudo cat /etc/hosts >&2
        sed -n 1,20p file
        xxd -l 64 file | uniq -c
        find . -name '*.rs' -exec grep -l auth {} +
        git -C app --no-pager log --oneline
        git branch -a; git remote -v; git stash list
        for f in $(ls); do wc -l "$f"; done
        bash -c 'pwd; ls'
        command -v node && node --version
        echo ghp_{{alnum:36}}
        # a comment
    "#;
    check(lines(table).chain([""]).map(|line| (line, None)));
}

#[test]
fn a_line_that_does_not_parse_keeps_the_executable_or_nothing() {
    assert_eq!(recorded("./run.sh 'swordfish").as_deref(), Some("run.sh (arguments redacted)"));
    assert_eq!(recorded("A='sword fish"), None);
}

#[test]
fn the_users_patterns_and_credentials_count() {
    let redactor = Redactor::new(&["ACME-\\d+".to_owned()], &["opensesame"]).unwrap();
    for line in ["make ACME-12", "make open'sesame'"] {
        assert_eq!(record(line, &redactor).as_deref(), Some("make (arguments redacted)"));
    }
}

#[test]
fn hostile_nesting_fits_a_small_stack() {
    let check_all = || {
        for (open, close) in [
            ("$(", ")"),
            ("\"$(", ")\""),
            ("${a:-", "}"),
            ("$[", "]"),
            ("$\\\n(", ")"),
            ("(", ")"),
            ("sudo ", ""),
            ("eval ", ""),
            ("find -exec ", ""),
        ] {
            for depth in [5, 64, 5_000, 100_000] {
                let line = format!("make; {} mysql -pswordfish {}", open.repeat(depth), close.repeat(depth));
                let output = recorded(&line).unwrap();
                assert!(!output.contains("swordfish"), "{open} {depth}");
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check_all).unwrap().join().unwrap();
}
