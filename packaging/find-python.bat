@echo off
rem Find Python 3.11 or newer and set LTBIAS_PYTHON to it. Used by Start.bat and Test.bat.
rem They pass the arguments on themselves, because CALL would expand each percent sign twice.
set LTBIAS_PYTHON="%~dp0..\.venv\Scripts\python.exe"
call :fits && exit /b 0
rem Some packages have no build for the ARM64 Python, so any other comes first.
for %%P in ("py -3" "python" "python3" "py -3.14-64" "py -3.13-64" "py -3.12-64" "py -3.11-64") do (
    set "LTBIAS_PYTHON=%%~P"
    call :fits && call :not_arm && exit /b 0
)
for %%P in ("py -3" "python" "python3") do (
    set "LTBIAS_PYTHON=%%~P"
    call :fits && exit /b 0
)
echo ltbias needs Python 3.11 or newer. Install it from https://www.python.org/downloads/ 1>&2
echo and start again. 1>&2
exit /b 1

:fits
call %LTBIAS_PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
exit /b %errorlevel%

:not_arm
call %LTBIAS_PYTHON% -c "import sys; sys.exit('ARM64' in sys.version)" >nul 2>nul
exit /b %errorlevel%
