// The start rule of each dialect. Hive's statements are read in full. Of Flink's, these rules read the kind and the parts
// that Skep acts on, and leave the rest to Flink's parser.
parser grammar Statements;

hiveStatement: sharedStatement | flinkOnly | ddl | command | SET optionKey '='? EOF {refuse($SET);};

flinkStatement: flinkRowChange EOF | flinkAnalyze EOF | sharedStatement | anyStatement;

sharedStatement
    : BEGIN STATEMENT SET EOF                                                           # beginStatementSet
    | END EOF                                                                           # endStatementSet
    | SET EOF                                                                           # showOptions
    | SET optionKey '=' optionValue EOF                                                 # setOption
    | RESET anyToken* EOF                                                               # resetOption
    ;

// The first words of the statements that Hive lacks, and that hold no expression which the dialects read differently.
flinkOnly
    : USE (CATALOG anyName EOF | (MODULE | MODULES) anyToken)
    | (LOAD | UNLOAD) (MODULE | MODULES)
    | REMOVE JAR
    | (CREATE | DROP) CATALOG
    | (ALTER | DROP) MATERIALIZED TABLE
    | SHOW CREATE? MATERIALIZED (TABLE | TABLES)
    | SHOW (CURRENT | MODULE | MODULES | CATALOG | CATALOGS | JARS | JOBS)
    | STOP (JOB | JOBS)
    | CALL
    ;

anyStatement
    : USE CATALOG anyName EOF                                                           # selectCatalog
    | USE (MODULE | MODULES) anyToken rest                                              # selectModules
    | USE (DATABASE | SCHEMA)? anyPath rest                                             # selectDatabase
    | (SET | LOAD | UNLOAD | ADD | REMOVE) rest                                         # sessionCommand
    | CREATE MATERIALIZED TABLE ifNotExists? anyPath materializedKey? rest              # createMaterialized
    | ALTER MATERIALIZED TABLE anyPath (action=(SUSPEND | RESUME) EOF | action=REFRESH flinkPartition? EOF | rest)
                                                                                        # alterMaterialized
    | DROP MATERIALIZED TABLE (IF EXISTS)? anyPath rest                                 # dropMaterialized
    | SHOW MATERIALIZED (TABLE | TABLES) ((IN | FROM) anyName)? EOF                     # showMaterialized
    | SHOW CREATE MATERIALIZED TABLE anyPath EOF                                        # showCreateMaterialized
    | SHOW CREATE? MATERIALIZED (TABLE | TABLES) rest                                   # malformedShow
    | verb=(SHOW | STOP | DESC | DESCRIBE) (JOB | JOBS) rest                            # jobCommand
    | (SHOW | DESC | DESCRIBE | EXPLAIN) rest                                           # description
    | (SELECT | VALUES | TABLE | '(') rest                                              # anyQuery
    | (WITH | FROM) rest                                                                # queryOrWrite
    | (insertClause | INSERT | UPSERT | EXECUTE | STATEMENT) rest                       # anyInsert
    | DELETE rest                                                                       # anyDelete
    | COMPILE (AND EXECUTE)? PLAN ifNotExists? STRING_LITERAL rest                      # compilePlan
    | CALL anyPath rest                                                                 # procedureCall
    | (CREATE (OR REPLACE)? | REPLACE) objectKind ifNotExists? anyPath definition       # createObject
    | DROP objectKind (IF EXISTS)? anyPath rest                                         # dropObject
    | ALTER objectKind (IF EXISTS)? anyPath anyChange                                   # alterObject
    ;

optionKey: ~'='+;

optionValue: anyToken+;

objectKind
    : (TEMPORARY SYSTEM?)? (EXTERNAL | MANAGED | TRANSACTIONAL)?
      kind=(TABLE | VIEW | FUNCTION | DATABASE | SCHEMA | CATALOG | WORD)
    ;

// An AS outside all parentheses begins the query.
definition: (parenthesized | stringPair | ~(AS | '('))* (AS rest | EOF);

parenthesized: '(' (parenthesized | stringPair | ~('(' | ')'))* (')' | EOF);

// Of several columns, the first stands for all.
anyChange
    : RENAME TO anyPath EOF
    | RENAME removed=anyName TO added=anyName EOF
    | ADD (PARTITION | ifNotExists) rest
    | ADD '('? added=anyName rest
    | DROP ('(' removed=anyName rest | removed=anyName EOF)
    | rest
    ;

materializedKey
    : open='('? (CONSTRAINT anyName)? PRIMARY KEY '(' key+=anyName (',' key+=anyName)* ')' (NOT ENFORCED close=')'?)?
    ;

rest: (insertClause | stringPair | anyToken)* EOF;

insertClause: INSERT (INTO | OVERWRITE) TABLE? anyPath;

stringPair: key=STRING_LITERAL '=' value=STRING_LITERAL;

anyPath: anyName ('.' anyName)*;

anyName: ~('(' | '.');

anyToken: .;

// Flink has no MERGE, and Skep carries out an UPDATE itself. Their expressions stay text, for Flink's parser.

flinkRowChange
    : MERGE INTO changedTable USING flinkSource ON flinkText flinkMergeClause+
    | UPDATE changedTable SET flinkAssignments (WHERE flinkText)?
    ;

changedTable: qualifiedName (HINT {refuse($HINT);})? (AS? name)?;

flinkSource: flinkText (',' flinkText)*;

flinkMergeClause
    : WHEN MATCHED (AND condition=flinkText)? THEN (UPDATE SET flinkAssignments | DELETE)
    | WHEN NOT MATCHED (AND condition=flinkText)? THEN INSERT ('(' qualifiedName (',' qualifiedName)* ')')?
      VALUES '(' values+=flinkText (',' values+=flinkText)* ')'
    ;

flinkAssignments: qualifiedName '=' flinkText (',' qualifiedName '=' flinkText)*;

flinkText: (bracketed | ~('(' | ')' | '[' | ']' | CASE | END | ON | WHEN | THEN | WHERE | ','))+;

bracketed: ('(' | '[' | CASE) (bracketed | ~('(' | ')' | '[' | ']' | CASE | END))* (')' | ']' | END);

flinkAnalyze: ANALYZE TABLE qualifiedName flinkPartition? COMPUTE STATISTICS (FOR (ALL COLUMNS | COLUMNS name (',' name)*))?;

flinkPartition: PARTITION '(' flinkPartitionKey (',' flinkPartitionKey)* ')';

flinkPartitionKey: name ('=' flinkConstant)?;

flinkConstant: (DATE | TIMESTAMP)? STRING_LITERAL | TRUE | FALSE | '-'? (INTEGER_LITERAL | DECIMAL_LITERAL);

// SHOW and DESCRIBE for a session that answers them in Hive's layout. What does not fit here is read by hiveStatement.

listing
    : SHOW (DATABASES | SCHEMAS) namePattern? EOF                                       # listDatabases
    | SHOW (TABLES | VIEWS) ((IN | FROM) name)? namePattern? EOF                        # listTables
    | SHOW FUNCTIONS namePattern? EOF                                                   # listFunctions
    | SHOW COLUMNS (IN | FROM) qualifiedName ((IN | FROM) name)? namePattern? EOF       # listColumns
    | SHOW PARTITIONS qualifiedName partitionSpec? (LIMIT INTEGER_LITERAL)? EOF         # listPartitions
    | SHOW TBLPROPERTIES qualifiedName ('(' STRING_LITERAL ')')? EOF                    # listProperties
    | SHOW CREATE TABLE qualifiedName EOF                                               # listDefinition
    | (DESC | DESCRIBE) (DATABASE | SCHEMA) EXTENDED? qualifiedName EOF                 # listDatabase
    | (DESC | DESCRIBE) (EXTENDED | FORMATTED)? qualifiedName partitionSpec? EOF        # listTable
    ;

namePattern: LIKE? STRING_LITERAL;
